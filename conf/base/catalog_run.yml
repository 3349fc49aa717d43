# What a run is handed, and what stays in memory. reasonpath.pipelines.execution fills the first
# three, which hold the run's spending caps, its MLflow run and its locked folder.
_held: &held {type: MemoryDataset, copy_mode: assign}

models: *held
tracker: *held
report_dir: *held

# The `simulators` of `run_audit`, by name.
callables: {<<: *held, data: {}}

usage: {type: MemoryDataset}
error_rates: {type: MemoryDataset}
"hacking_{part}": {type: MemoryDataset}
"recommender_{part}": {type: MemoryDataset}
"simbench_{part}": {type: MemoryDataset}
