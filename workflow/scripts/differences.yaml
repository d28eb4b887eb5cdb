# The runs behind docs/differences.md that the full run does not make:
#   snakemake --cores 8 tables --directory results/differences --configfile workflow/scripts/differences.yaml
experiments: [subspace_clustering, matrix_factorization, motion]
methods: [olrsc, mf-shifted-last, rsim-no-offset, lrr-no-affinity]
datasets: [mushrooms, dna, usps, mnist-7k, iris, wine, ionosphere, hopkins155]
clusterers:
  mf-shifted-last:
    estimator: streambasis_baselines.MF
    parameters: {solver: mu, offset: relative, cluster_on: codes}
    experiments: [matrix_factorization]
    batch: true
  rsim-no-offset:
    estimator: streambasis_baselines.RSIM
    parameters: {offset: 0}
    experiments: [motion]
  lrr-no-affinity:
    estimator: streambasis_baselines.LRR
    parameters: {alpha: 4, error_norm: l21, normalize: false}
    experiments: [motion]
paper:
  matrix_factorization: {one_scale: false, least_entry: null}
  subspace_clustering: {seeds: 3, row_length: null, settings: {normalize: false}}
