"""Built-in sets, reading tables, splitting, encoding and scoring."""
