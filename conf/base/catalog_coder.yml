# What the coder was taught, and how it measures. Earlier releases stored none of it.
_coder_table: &table {type: reasonpath.pipelines.datasets.TableDataset, optional: true}
_coder_tables: &tables {type: reasonpath.pipelines.datasets.TablesDataset, optional: true}

teaching:
  type: reasonpath.pipelines.datasets.DocumentDataset
  filepath: ${runtime_params:out,.}/data/06_models/teaching.json
  model: reasonpath.reasons.trained.Teaching
  optional: true
  metadata: {kedro-viz: {layer: feature}}

checked_people:
  <<: *table
  filepath: ${runtime_params:out,.}/data/04_feature/checked_people.parquet
  metadata: {kedro-viz: {layer: feature}}

checked_simulators:
  <<: *table
  filepath: ${runtime_params:out,.}/data/05_model_input/checked_simulators.parquet
  metadata: {kedro-viz: {layer: model_output}}

coder_errors:
  <<: *table
  filepath: ${runtime_params:out,.}/data/05_model_input/coder_errors.parquet
  metadata: {kedro-viz: {layer: model_output}}

coder_measures:
  <<: *tables
  filepath: ${runtime_params:out,.}/data/07_model_output/coder_measures.zip
  optional: true
  metadata: {kedro-viz: {layer: model_output}}

text_themes:
  <<: *table
  filepath: ${runtime_params:out,.}/data/07_model_output/text_themes.parquet
  optional: true
  metadata: {kedro-viz: {layer: model_output}}
