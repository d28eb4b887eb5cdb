# The runs behind docs/differences.md that the full run does not make:
#   snakemake --cores 8 tables --directory results/differences --configfile docs/differences.yaml
experiments: [subspace_clustering, recovery_map, matrix_factorization]
methods: [olrsc, pca, cvxmf-reconstruction]
datasets: [mushrooms, dna, usps, mnist-7k, subspaces, 20news]
clusterers:
  cvxmf-reconstruction:
    estimator: streambasis_baselines.ConvexMF
    parameters: {tol: 0, cluster_on: reconstruction}
    experiments: [matrix_factorization]
    batch: true
paper:
  subspace_clustering: {seeds: 3, row_length: null, settings: {normalize: false}}
  recovery_map:
    parameters: {form: text}
    grid: {dimension: [1, 5, 10], corruption: [0.1, 0.5]}
