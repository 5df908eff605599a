"""Single runs on the one split that all methods share. Of many rows some are drawn, but every score counts all."""
