"""All benchmark functions of a study together."""
