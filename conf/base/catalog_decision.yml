decisions:
  type: reasonpath.pipelines.datasets.TablesDataset
  filepath: ${_data}/07_model_output/decisions.zip
  optional: true
  metadata: {kedro-viz: {layer: model_output}}
