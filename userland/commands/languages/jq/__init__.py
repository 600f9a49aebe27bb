"""jq 1.8: a filter is parsed, compiled to closures, and run over batches of JSON values."""
