# The rivals, and the settings that each tries on the design part besides its default.
#
# A grid is a list of blocks. A block stands for every combination of its values, in the families
# that it names (by default all) and in its `track` (by default both). `view` is no setting
# of the method: it replaces the rows, as panel/inputs.py describes. Shapes have two or three
# columns, so they have no other view.
#
# A method that is `deterministic` runs for one seed. One that `ignores_k` runs once for both tracks.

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
