"""This package turns stored runs into tables of numbers and typed findings.

Start with `analyse.py`, whose `Analysis` holds all that a report reads. `standing.py` decides who leads, and
`findings.py` lists the facts that a verdict can state. No sentence is written here: the report words the findings.
"""
