# The runs behind docs/differences.md that the full run does not make:
#   snakemake --cores 8 tables --directory results/differences --configfile docs/differences.yaml
experiments: [subspace_clustering, matrix_factorization]
methods: [olrsc, cvxmf-reconstruction]
datasets: [mushrooms, dna, usps, mnist-7k, 20news]
clusterers:
  cvxmf-reconstruction:
    estimator: streambasis_baselines.ConvexMF
    parameters: {tol: 0, cluster_on: reconstruction}
    experiments: [matrix_factorization]
    batch: true
paper:
  subspace_clustering: {seeds: 3, row_length: null, settings: {normalize: false}}
