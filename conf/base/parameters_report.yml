# See docs/report.md.
report:
  verbatims: true # false leaves everyone's own words out of the report and its tables
