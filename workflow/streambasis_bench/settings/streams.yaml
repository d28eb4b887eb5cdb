# Streams that change. docs/streams.md describes the scenarios.
#
# Each method tries its default and its `grid` on the data that are `tuned_on`, at a seed that is
# not reported, and takes each scenario's best point to the other data sets. panel.yaml explains
# grids. A method that is `at_once` also gets the shuffled stream's rows through `fit`.

paper:
  tracking:
    series: streams
    datasets: [still, switch, rotation]
    tuned_on: [tuning-still, tuning-switch, tuning-rotation]
    scenarios: [clean, gross-errors, half-missing]
    seeds: 3
    design_seeds: 1
    checkpoints: 120
    measure: ev
    labels: false
    rivals:
      olrsc: &half_lives {grid: [{half_life: [12, 18, 25, 35, 50, 70, 100, 200]}]}
      orpca: *half_lives
      incremental-pca: *half_lives
      grouse: {grid: [{step: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2]}]}
      petrels: {grid: [{discount: [0.85, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999]}]}
      grasta:
        grid:
          - {step: [0.5], patience: [0.02, 0.05, 0.1, 0.17, 0.25]}
          - {step: [0.05, 0.15, 0.5], adapts: [false]}
  streams:
    series: streams
    datasets: [usps, mnist-10k, pbmc-log, gas, keystroke]
    tuned_on: [pendigits]
    scenarios: [shuffled, sorted, turnover, at-once]
    seeds: 3
    design_seeds: 1
    checkpoints: 12
    max_rows: 4000
    rivals:
      neighbor-cut: &ours {at_once: true, grid: [{half_life: [100, 200, 400, 800]}]}
      olrsc: *ours
      online-cvxmf: *ours
      online-mf: *ours
      window-kmeans: {grid: [{window: [125, 250, 500, 2000]}]}
      minibatch-kmeans: {grid: [{reassignment_ratio: [0, 0.1, 0.2, 0.3, 0.5, 0.7]}]}
      birch: {grid: [{reach: [0.001, 0.003, 0.01, 0.1, 0.3], weighted: [false, true]}]}
      clustream: {grid: [{boundary: [2, 3], time_window: [250, 500, 100000]}]}
      dbstream:
        grid:
          - {reach: [0.03, 0.1, 0.3], fading_factor: [0.0001, 0.003]}
          - {reach: [0.03, 0.1], fading_factor: [0.003], by_density: [true]}
      denstream:
        grid:
          - {reach: [0.03, 0.1, 0.3], decaying_factor: [0.01, 1]}
          - {reach: [0.03, 0.1], by_density: [true]}
  labelled_memory: &memory
    series: streams
    datasets: [subspaces]
    seeds: 1
    representations: false
    grid: {n_per_class: [250, 500, 1000, 2000, 4000]}
    settings: {max_iter: 50} # More rounds take no more memory.
    max_samples: {ssc: 8000, cvxmf: 8000}
  memory:
    <<: *memory
    labels: false
    settings: {max_iter: 50, assign_labels: null, cluster_on: null}

quick:
  tracking:
    datasets: [switch]
    tuned_on: [tuning-switch]
    parameters: {n_samples: 1200, n_features: 40, dimension: 2}
    seeds: 2
    checkpoints: 12
    most_points: 2
  streams:
    datasets: [digits-600]
    tuned_on: [iris-sklearn]
    scenarios: [turnover]
    seeds: 2
    checkpoints: 3
    most_points: 1
  labelled_memory: &small {grid: {n_per_class: [50, 100]}, parameters: {n_features: 40}}
  memory: *small

cost:
  olrsc.streams: [4000, 0, 0, 0]
  neighbor-cut.streams: [3000, 0, 0, 0]
  clustream: [1500, 0, 0, 0]
  dbstream: [1500, 0, 0, 0]
  denstream: [1500, 0, 0, 0]
  grasta: [600, 0, 0, 0]
