history:
  type: reasonpath.pipelines.datasets.TableDataset
  filepath: ${_data}/03_primary/history.parquet
  metadata: {kedro-viz: {layer: primary}}

worth:
  type: reasonpath.pipelines.datasets.TablesDataset
  filepath: ${_data}/07_model_output/worth.zip
  optional: true
  metadata: {kedro-viz: {layer: model_output}}
