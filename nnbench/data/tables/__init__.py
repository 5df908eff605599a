"""From a file as users save it to named columns: file → grid → table → data set."""
