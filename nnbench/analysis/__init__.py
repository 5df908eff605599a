"""Records to DataFrames and sentences: summary, significance, time to target, audit."""
