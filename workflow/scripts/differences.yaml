# The runs behind docs/differences.md that the full run does not make:
#   snakemake --cores 8 tables --directory results/differences --configfile workflow/scripts/differences.yaml
experiments: [subspace_clustering, matrix_factorization, motion]
methods: [olrsc, cvxmf-reconstruction, rsim-no-offset, lrr-no-affinity]
datasets: [mushrooms, dna, usps, mnist-7k, 20news, hopkins155]
clusterers:
  cvxmf-reconstruction:
    estimator: streambasis_baselines.ConvexMF
    parameters: {tol: 0, cluster_on: reconstruction}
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
  subspace_clustering: {seeds: 3, row_length: null, settings: {normalize: false}}
