# See docs/report.md.
report:
  verbatims: true # false leaves everyone's own words out of the report and its tables
  figures: true # false skips the drawn figures, which take most of a small study's reporting time
