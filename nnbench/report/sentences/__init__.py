"""This package chooses the catalogue entries that word each finding, since the catalogues hold no conditions.

Start with `verdict.py`, which has a case for each kind of finding.
"""
