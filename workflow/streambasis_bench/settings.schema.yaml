$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  mirror: {type: [string, "null"], description: A folder or address that replaces the publishers.}
  datasets: &names {type: array, items: {type: string}, uniqueItems: true}
  methods: *names
  experiments: *names
  part: {enum: [all, design, test], description: The part of the panel to run.}
  strict: {type: boolean}
  retry: {type: boolean}
  update: {type: boolean, description: Bring a filtered run into the committed results.}
  row_length:
    description: Replaces the row_length of every table. `none` leaves the rows as they are.
    anyOf: [{type: [number, "null"], exclusiveMinimum: 0}, {const: none}]
  seeds: {type: [integer, "null"], minimum: 1, description: Replaces every count of seeds.}
  time_limit: {type: number, exclusiveMinimum: 0, maximum: 100000000, description: Seconds a run.}
  memory_limit: {type: number, exclusiveMinimum: 0, description: Megabytes a run.}
  method_files: *names
  column_order: *names
  cost:
    type: object
    additionalProperties: {type: array, items: {type: number}, minItems: 4, maxItems: 5}
  clusterers:
    type: object
    propertyNames: &name {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [estimator]
      properties:
        estimator: {type: string, description: The class's import path.}
        parameters: {type: object}
        clusters_parameter: {type: string, description: Its name for n_clusters.}
        experiments: *names
        label: {type: string}
        batch: {type: boolean}
  method_settings:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        settings: {type: object}
        grid: {$ref: "#/$defs/axes"}
        per_dataset:
          type: object
          additionalProperties:
            type: object
            additionalProperties: false
            properties: {settings: {type: object}, grid: {$ref: "#/$defs/axes"}}
  data:
    type: object
    propertyNames: *name
    additionalProperties: {$ref: "#/$defs/dataset"}
  paper: &scale
    type: object
    propertyNames: *name
    additionalProperties: {$ref: "#/$defs/experiment"}
  quick: *scale
$defs:
  count: &count {type: integer, minimum: 1}
  axes: &axes
    type: object
    additionalProperties: {type: array, minItems: 1, uniqueItems: true}
  dataset:
    type: object
    additionalProperties: false
    properties:
      path: {type: string, description: A file of yours that `streambasis cluster` can read.}
      labels: {type: string, description: The column of true classes.}
      drop: *names
      matrix: {type: string}
      transpose: {type: boolean}
      files:
        type: object
        minProperties: 1
        propertyNames: *name
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            urls: {<<: *names, description: "Tried in order. A.zip#NAME is a member of the archive."}
            checksums:
              type: array
              description: The file must match one of them.
              items: &checksum {type: string, pattern: "^(sha256|md5):[0-9a-f]+$"}
            reported: {<<: *checksum, description: A checksum from one source; a mismatch warns.}
      folder: {<<: *name, description: Its folder in a mirror; by default its name.}
      reader: {enum: [libsvm, usps, idx, class_first, class_last, newsgroups, populations,
                      cellbench, hopkins, newsgroup_counts, typed_table, rows_and_classes, cluto,
                      counts_h5, single_cells_in_batches, gas_batches]}
      bundled: {enum: [iris, wine, digits], description: A data set that scikit-learn ships.}
      generator:
        description: One of the suite's, or a function of yours, as in mine.py:make.
        type: string
        pattern: '^(subspaces|mixture|motions|panel|changing|.+\.py:\w+)$'
      keeps_order: {type: boolean, description: Its rows are never shuffled.}
      keeps_gaps: {type: boolean, description: Its empty cells reach the methods as NaN.}
      parameters: {type: object}
      source: {type: string, description: The data set that this one is made from.}
      shape: {type: array, items: {type: [integer, "null"]}, minItems: 2, maxItems: 2}
      classes:
        description: Their number, or their sizes in the order of their names.
        anyOf: [*count, {type: array, items: *count}]
      stand_in: {type: string}
      fallback: {type: string, description: An entry with the same data in other files.}
      standardize: {type: boolean, description: Give each column mean 0 and variance 1.}
      subsample: {<<: *count, description: Rows drawn anew for each seed.}
      log_counts: {type: boolean, description: "Counts per 10,000, then log1p."}
      components: {<<: *count, description: Principal components to keep.}
      experiments: {<<: *names, description: Those that it joins; by default the tables.}
      shown_as: {type: string, description: Its name in the results.}
      family: {enum: [tables, shapes, text, features, cells], description: Prepare it as in the panel.}
      part: {enum: [design, test], description: Of the panel.}
      has_noise: {type: boolean, description: Its first class is not scored.}
  experiment:
    type: object
    additionalProperties: false
    properties:
      datasets: *names
      series:
        type: string
        description: Experiments of a series have a target and a file of runs apart from the suite's.
      seeds: *count
      design_seeds: {<<: *count, description: For the design part.}
      batch_seeds: *count
      large_seeds: *count
      large_batch_seeds: *count
      large_above: *count
      row_length: {type: [number, "null"], exclusiveMinimum: 0}
      one_scale: {type: boolean, description: Only the longest row gets row_length.}
      least_entry: {type: [number, "null"], exclusiveMinimum: 0, description: Shift the data to it.}
      scenarios:
        description: It feeds partial_fit with each data set in these ways.
        type: array
        items: {enum: [clean, gross-errors, half-missing, shuffled, sorted, turnover, at-once]}
      checkpoints: {<<: *count, description: How often a stream is scored.}
      max_rows: {<<: *count, description: Of a shuffled or sorted stream.}
      tuned_on: {<<: *names, description: The data sets that only serve to choose settings.}
      parameters: {type: object, description: The generator's.}
      grid: {<<: *axes, description: Values of the generator to go through.}
      sweep: {<<: *axes, description: Values of the estimators to go through.}
      settings: {type: object, description: Set wherever an estimator has them.}
      labels: {type: boolean}
      measure: {enum: [ev, error]}
      trace: {type: boolean}
      atoms: {type: boolean}
      keeps_order: {type: boolean, description: Whether the rows stay in their stored order.}
      representations: {type: boolean, description: Whether they are kept and scored.}
      tracks: {type: array, items: {enum: [given, found]}, description: "With k, and without it."}
      views: {<<: *names, description: Views of the rows that every method gets in turn.}
      open_to_all: {type: boolean, description: Any method that the user names or adds joins it.}
      most_points: {<<: *count, description: Cuts each rival's grid short.}
      rivals:
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            grid: {type: array, items: {type: object}}
            families: *names
            deterministic: {type: boolean}
            ignores_k: {type: boolean}
            at_once: {type: boolean}
      max_samples: {type: object, additionalProperties: *count}
      max_batch_samples: {<<: *count, description: For batch methods that max_samples leaves out.}
      per_dataset:
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          properties: {settings: {type: object}, without: *names, one_scale: {type: boolean}}
