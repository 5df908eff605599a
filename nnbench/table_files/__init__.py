"""Reads tables from files as users save them: file → grid of cells → table with names → columns with roles.

A row or value is dropped or changed only on evidence in the file. Where two readings are plausible the reader stops and
names the key that settles it, and every guess has a key that overrules it.

Start at `read_table` in `find.py`. `text` (after `decoding`), `workbook` and `matlab` give the `cells`. `find` makes a
`table` of them, with the help of `header` and `totals`. `roles`, `codes` and `dates` say what each `column` holds.
"""
