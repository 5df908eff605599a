"""YAML, its schema, entries, overrides and sweeps, resolved once into frozen specifications."""
