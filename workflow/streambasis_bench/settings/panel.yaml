# The panel, and its table of cells in batches. Their data sets are in datasets/panel_sets.py.
#
# A rival tries its `grid` on the design part besides its default, and takes each family's best
# point to the test part. A grid is a list of blocks. A block stands for every combination of its
# values, in the families that it names (by default all) and in its `track` (by default both).
# `view` is no setting of the method: it replaces the rows, as datasets/views.py describes. Shapes
# have two or three columns, so they have no other view.
#
# A rival that is `deterministic` runs for one seed. One that `ignores_k` runs once for both tracks.

paper:
  panel:
    series: panel
    seeds: 3
    design_seeds: 1
    tracks: [given, found]
    max_batch_samples: 3500
    representations: false
    open_to_all: true
    rivals:
      kmeans:
        grid:
          - &views {families: &wide [tables, text, features, cells], view: [unit, ten, whitened]}
      gaussian-mixture:
        grid:
          - {track: given, cluster__covariance_type: [tied, diag, spherical]}
          - {track: given, families: *wide, cluster__floor: [0.05]}
          - {track: given, families: *wide, view: [unit, whitened], cluster__covariance_type: [diag]}
          - {families: *wide, view: [ten], cluster__covariance_type: [full, tied], cluster__floor: [0.05]}
          - {track: found, families: [shapes], cluster__covariance_type: [spherical]}
          - {track: found, families: [tables, text], cluster__floor: [0.05, 0.5]}
      ward:
        deterministic: true
        grid: [*views]
      hdbscan:
        deterministic: true
        ignores_k: true
        grid:
          - {families: [shapes], cluster__min_cluster_size: [15, 50], cluster__min_samples: [5, 15]}
          - {families: *wide, view: [ten], cluster__min_cluster_size: [15, 50], cluster__min_samples: [2, 10]}
          - {families: *wide, view: [unit], cluster__min_cluster_size: [15], cluster__min_samples: [2]}
      genie:
        deterministic: true
        grid:
          - *views
          - {families: [shapes], cluster__gini_threshold: [0.1, 0.5, 0.7]}
          - {families: [shapes], cluster__gini_threshold: [0.1, 0.3, 0.5], cluster__M: [5]}
          - {families: *wide, view: [unit, ten], cluster__gini_threshold: [0.1, 0.5]}
      leiden:
        grid:
          - {track: given, families: *wide, view: [unit, ten, whitened], metric: [euclidean]}
          - {track: given, families: [shapes], n_neighbors: [30]}
          - {track: found, resolution: [0.1, 0.25, 0.5]}
          - {track: found, families: [shapes], resolution: [0.01, 0.03]}
          - {track: found, families: [tables], resolution: [0.03]}
          - {track: found, families: *wide, view: [ten, whitened], metric: [euclidean], resolution: [0.25, 0.5, 1]}
      umap-kmeans: # Each setting needs an embedding of its own, which is the panel's dearest step.
        grid:
          - {families: [text, features], view: [whitened]}
          - {families: [tables, text], view: [ten]}
      lsr:
        families: [features]
        grid:
          - {alpha: [0.01, 1, 10], n_nonzero: [5, 10]}
          - {n_nonzero: [5, 20]}
  batches:
    series: batches
    datasets: [batches.three-lines, batches.five-lines, batches.rna-mixtures]
    seeds: 3
    tracks: [given, found]
    views: [none, harmony, aligned]
    keeps_order: true
    representations: false
    rivals:
      leiden:
        grid: [{track: found, resolution: [0.1, 0.25, 0.5]}]

quick:
  panel:
    seeds: 2
    most_points: 2
    open_to_all: false
    rivals:
      umap-kmeans: {families: []} # It compiles for longer than all the rest runs.
  batches:
    datasets: []

cost:
  gaussian-mixture.panel: [2500, 0, 0, 0]
  hdbscan.panel: [3500, 0, 0, 0]
  ward.panel: [4500, 0, 0, 0]
  neighbor-cut.panel: [5500, 0, 0, 0]
  umap-kmeans.panel: [11000, 0, 0, 0]
