# From the project's folder: micromamba create -f environment.yml
name: streambasis
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.15,!=3.14.* # On 3.14, one of Snakemake's dependencies needs a compiler.
  - numpy>=2.0
  - scipy>=1.15
  - scikit-learn>=1.6
  - numba>=0.61,!=0.63.0b1
  - threadpoolctl>=3.5
  - pandas>=2.2,<3
  - matplotlib-base>=3.9
  - pip
  - pip:
      # The rest comes from pyproject.toml; conda-forge has no Snakemake.
      - -e .[dev]
