# Kedro configures logging when it is imported. This leaves the caller's logging as it is.
version: 1
incremental: true
