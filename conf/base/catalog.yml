# The layers live in data/, or in OUT/data when the parameter `out` is given. A run also gets
# `models`, `tracker` and `report_dir` from reasonpath.pipelines.execution.

_table: &table {type: reasonpath.pipelines.datasets.TableDataset}
_tables: &tables {type: reasonpath.pipelines.datasets.TablesDataset}
_answers: &answers {type: reasonpath.pipelines.datasets.AnswersDataset}
_document: &document {type: reasonpath.pipelines.datasets.DocumentDataset}
_data: ${runtime_params:out,.}/data

_intermediate: &intermediate {metadata: {kedro-viz: {layer: intermediate}}}

study:
  <<: [*document, *intermediate]
  filepath: ${_data}/02_intermediate/study.json
  model: reasonpath.study.spec.StudySpec

codebooks:
  <<: [*document, *intermediate]
  filepath: ${_data}/02_intermediate/codebooks.json
  model: reasonpath.reasons.codings.Codebooks

_primary: &primary {metadata: {kedro-viz: {layer: primary}}}

design:
  <<: [*document, *primary]
  filepath: ${_data}/02_intermediate/design.json
  model: reasonpath.study.design.Design

contexts:
  <<: [*table, *primary]
  filepath: ${_data}/03_primary/contexts.parquet

rationales:
  <<: [*answers, *primary]
  filepath: ${_data}/03_primary/rationales.parquet

outcomes:
  <<: [*table, *primary]
  filepath: ${_data}/03_primary/outcomes.parquet

human_answers:
  <<: [*answers, *primary]
  filepath: ${_data}/03_primary/human_answers.parquet
  optional: true

answered:
  <<: [*table, *primary]
  filepath: ${_data}/03_primary/answered.parquet
  optional: true

extra_twins:
  <<: [*table, *primary]
  filepath: ${_data}/03_primary/extra_twins.parquet
  optional: true

study_notes:
  <<: [*tables, *primary]
  filepath: ${_data}/03_primary/study_notes.zip

supplied_notes:
  <<: [*tables, *primary]
  filepath: ${_data}/03_primary/supplied_notes.zip

intake:
  <<: [*tables, *primary]
  filepath: ${_data}/03_primary/intake.zip

supplied_reasons:
  <<: [*table, *primary]
  filepath: ${_data}/03_primary/supplied_reasons.parquet

panel_answers:
  <<: [*answers, *primary]
  filepath: ${_data}/03_primary/panel_answers.parquet

human_codes:
  <<: [*table, *primary]
  filepath: ${_data}/03_primary/human_codes.parquet

_feature: &feature {metadata: {kedro-viz: {layer: feature}}}

codings:
  <<: [*document, *feature]
  filepath: ${_data}/04_feature/codings.json
  model: reasonpath.reasons.codings.Codings

extracted_reasons:
  <<: [*table, *feature]
  filepath: ${_data}/04_feature/extracted_reasons.parquet

human_reasons:
  <<: [*table, *feature]
  filepath: ${_data}/04_feature/human_reasons.parquet

coder_quality:
  <<: [*table, *feature]
  filepath: ${_data}/04_feature/coder_quality.parquet

extraction_usage:
  <<: [*table, *feature]
  filepath: ${_data}/04_feature/extraction_usage.parquet

_model_input: &model_input {metadata: {kedro-viz: {layer: model_input}}}

cells:
  <<: [*table, *model_input]
  filepath: ${_data}/05_model_input/cells.parquet

_models: &models {metadata: {kedro-viz: {layer: models}}}

readouts:
  <<: [*tables, *models]
  filepath: ${_data}/06_models/readouts.zip

_model_output: &model_output {metadata: {kedro-viz: {layer: model_output}}}

readout_checks:
  <<: [*tables, *model_output]
  filepath: ${_data}/07_model_output/readout_checks.zip

readout_usage:
  <<: [*table, *model_output]
  filepath: ${_data}/07_model_output/readout_usage.parquet

group_findings:
  <<: [*tables, *model_output]
  filepath: ${_data}/07_model_output/group_findings.zip

# kedro-viz draws no layers if a folded pipeline leads back to an earlier one, so all that the
# simulation makes is a model's output, whichever folder holds it.
simulation_plan:
  <<: [*tables, *model_output]
  filepath: ${_data}/04_feature/simulation_plan.zip

other_answers:
  <<: [*table, *model_output]
  filepath: ${_data}/04_feature/other_answers.parquet

generated_answers:
  <<: [*answers, *model_output]
  filepath: ${_data}/04_feature/generated_answers.parquet

called_answers:
  <<: [*answers, *model_output]
  filepath: ${_data}/04_feature/called_answers.parquet
  optional: true

rated_answers:
  <<: [*answers, *model_output]
  filepath: ${_data}/04_feature/rated_answers.parquet

anchor_ratings:
  <<: [*table, *model_output]
  filepath: ${_data}/04_feature/anchor_ratings.parquet

coded_answers:
  <<: [*table, *model_output]
  filepath: ${_data}/05_model_input/coded_answers.parquet

coded_other_ends:
  <<: [*table, *model_output]
  filepath: ${_data}/05_model_input/coded_other_ends.parquet
  optional: true

promoted_reasons:
  <<: [*table, *model_output]
  filepath: ${_data}/05_model_input/promoted_reasons.parquet

simulation_usage:
  <<: [*table, *model_output]
  filepath: ${_data}/05_model_input/simulation_usage.parquet

substitution:
  <<: [*tables, *model_output]
  filepath: ${_data}/07_model_output/substitution.zip

verdicts:
  <<: [*tables, *model_output]
  filepath: ${_data}/07_model_output/verdicts.zip

question_verdicts:
  <<: [*tables, *model_output]
  filepath: ${_data}/07_model_output/question_verdicts.zip
  optional: true

seal:
  <<: [*table, *model_output]
  filepath: ${_data}/07_model_output/seal.parquet
  optional: true

robustness:
  <<: [*tables, *model_output]
  filepath: ${_data}/07_model_output/robustness.zip

results: {type: MemoryDataset, copy_mode: assign, metadata: {kedro-viz: {layer: reporting}}}

summary: {type: MemoryDataset, metadata: {kedro-viz: {layer: reporting}}}
