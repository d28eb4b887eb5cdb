# The defaults. Change them with --config KEY=VALUE or --configfile FILE; see docs/suite.md.

mirror: null
datasets: []
methods: []
experiments: []
part: all
strict: false
retry: false
update: false
seeds: null
row_length: null
time_limit: 7200
memory_limit: 3000
method_files: []
clusterers: {}
method_settings: {}
data: {}

paper:
  subspace_clustering:
    <<: &table_seeds {seeds: 10, batch_seeds: 3, large_batch_seeds: 1, large_above: 3500}
    datasets: [mushrooms, dna, protein, usps, mnist-7k, mnist-10k, mnist-20k]
    row_length: 1
  matrix_factorization:
    <<: *table_seeds
    datasets: [synthetic, iris, wine, ionosphere, 20news, mnist-10k, pbmc, pbmc-log]
    # As in the authors' scripts. Only those for the mixture and the cells scale each row.
    row_length: &length 200
    least_entry: &least 0.1
    one_scale: true
    per_dataset:
      synthetic: {one_scale: false}
      20news: {settings: {n_representatives: 20}}
      mnist-10k: {settings: {n_representatives: 25}}
      pbmc: {without: [mf, cvxmf], one_scale: false}
      pbmc-log: {without: [mf, cvxmf], one_scale: false}
  controls:
    <<: *table_seeds
    datasets: [mushrooms, dna, protein, usps, mnist-7k, mnist-10k, mnist-20k,
               synthetic, iris, wine, ionosphere, 20news, pbmc, pbmc-log]
    row_length: 1
  benchmarks:
    datasets: [mushrooms, dna, usps, mnist-10k, mnist, pendigits, coil20, yaleb, orl, 20news,
               pbmc-log, cellbench-3, cellbench-5, iris, wine-standardized]
    seeds: 3
    large_seeds: 1
    large_above: 20000
    max_batch_samples: 3500
  motion:
    datasets: [hopkins155]
    seeds: 1
  sensitivity:
    datasets: [dna]
    seeds: 5
    row_length: 1
    sweep: {lambda1: [0.1, 1, 10, 100], lambda2: [0.01, 0.1, 1]}
  recovery_map:
    <<: &recovery
      datasets: [subspaces]
      seeds: 1
      measure: ev
      labels: false
      settings: {normalize: false, n_epochs: 1, assign_labels: null}
    parameters: {n_features: 100, n_per_class: 1000, form: figure}
    grid:
      dimension: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
      corruption: [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
  recovery_convergence:
    <<: *recovery
    trace: true
    parameters: {n_features: 1000, n_per_class: 5000, dimension: 25, form: figure}
    grid: {corruption: [0.01, 0.1, 0.3, 0.5]}
  rank_influence:
    datasets: [subspaces]
    seeds: 3
    measure: ev
    settings: {normalize: false}
    parameters: {n_features: 200, n_per_class: 1000, dimension: 10, form: text}
    grid: {corruption: [0.01, 0.1, 0.3, 0.5]}
    sweep: {n_components: [2, 20, 40, 60, 80, 100, 120, 140, 160, 180]}
  mixture_embedding:
    <<: &picture {seeds: 1, row_length: *length, least_entry: *least, atoms: true}
    datasets: [separated, synthetic]
  factorization_time:
    datasets: [synthetic]
    seeds: 3
    row_length: *length
    least_entry: *least
    one_scale: true
    measure: error
    grid: {n_samples: [1000, 3000, 10000, 100000, 1000000]}
    max_samples: {mf: 100000, cvxmf: 100000}
  factorization_convergence:
    datasets: [synthetic]
    seeds: 3
    row_length: *length
    least_entry: *least
    one_scale: true
    measure: error
    trace: true
    labels: false
    settings: {cluster_on: null}
  mnist_atoms:
    <<: *picture
    datasets: [mnist-10k]
    one_scale: true
    settings: {n_representatives: 25}
  pbmc_embedding:
    <<: *picture
    datasets: [pbmc-log]

# What differs from `paper`.
quick:
  subspace_clustering:
    <<: &two_seeds {seeds: 2, batch_seeds: 2}
    datasets: [subspaces, digits-600]
    parameters: {n_features: 40, n_per_class: 100, dimension: 4}
  matrix_factorization:
    <<: *two_seeds
    datasets: [synthetic, iris-sklearn, wine-sklearn]
    parameters: {n_samples: 300}
  controls:
    <<: *two_seeds
    datasets: [subspaces, digits-600]
    parameters: {n_features: 40, n_per_class: 100, dimension: 4}
  benchmarks:
    seeds: 2
    datasets: [digits-600, wine-sklearn-standardized]
  motion:
    datasets: [motions]
  sensitivity:
    datasets: [digits-600]
    seeds: 1
    sweep: {lambda1: [0.1, 1, 10], lambda2: [0.1, 1]}
  recovery_map:
    parameters: {n_features: 40, n_per_class: 100}
    grid: {dimension: [1, 3], corruption: [0, 0.1, 0.3]}
  recovery_convergence:
    parameters: {n_features: 60, n_per_class: 200, dimension: 2}
    grid: {corruption: [0.01, 0.3]}
  rank_influence:
    seeds: 2
    parameters: {n_features: 40, n_per_class: 100, dimension: 2}
    grid: {corruption: [0.01, 0.3]}
    sweep: {n_components: [2, 8, 16]}
  mixture_embedding:
    parameters: {n_samples: 300}
  factorization_time:
    seeds: 2
    grid: {n_samples: [100, 300, 3000]}
    max_samples: {cvxmf: 300}
  factorization_convergence:
    seeds: 2
    parameters: {n_samples: 300}
  mnist_atoms:
    datasets: [digits-600]
    settings: {n_representatives: 10}
  pbmc_embedding:
    datasets: [digits-600]

column_order:
  [neighbor-cut, olrsc, olrsc-f, olrsc2, olrsc-default, pca-neighbors, orpca, lrr, lrr2, ssc, pcp, pca,
   mf, cvxmf, online-mf, online-cvxmf, online-cvxmf-ru, online-cvxmf-lars, online-cvxmf-default,
   largest-class, kmeans, kmeans-unit, pca-kmeans, knn-spectral, leiden, umap-kmeans, orpca-kmeans,
   ensc, ssc-omp, lsr, ssc-affine, lrr-l21, rsim, grouse, petrels, grasta, incremental-pca,
   minibatch-kmeans, birch, clustream, dbstream, denstream, window-kmeans]

# A run's rough cost, which orders the jobs and changes no result: nanoseconds per n·p, n·p², n² and
# n²·p, for n samples of p features, and optionally the seconds that a job takes to start.
# METHOD.DATASET goes before METHOD.EXPERIMENT, and that before METHOD.
cost:
  default: [200, 0, 0, 0]
  neighbor-cut: [1000, 0, 0, 0]
  olrsc: [800, 0, 25, 0]
  olrsc.rank_influence: [12000, 0, 0, 0] # Up to 180 atoms, and the text's data take many rounds.
  olrsc-f: [100, 0, 0, 0] # It shares its fits, as orpca-kmeans does.
  orpca: [800, 0, 20, 0]
  orpca-kmeans: [100, 0, 0, 0]
  olrsc2: [2000, 3, 0, 0]
  pcp: [1000, 3, 0, 0]
  lrr: [2000, 7, 0, 0]
  lrr2: [2000, 5, 0, 0]
  ssc: [11500, 0, 40, 0.85]
  mf: [4000, 0, 0, 0]
  cvxmf: [6000, 0, 0, 0]
  kmeans: [750, 0, 0, 0]
  kmeans-unit: [750, 0, 0, 0]
  knn-spectral: [0, 0, 12, 0.026]
  ensc: [2000, 0, 40, 0.15]
  ensc.protein: [0, 180, 0, 4.2] # Its rows have full rank, so each needs hundreds of others.
  ssc-omp: [0, 0, 34, 0.18]
  umap-kmeans: [1500, 0, 0, 0, 40]
