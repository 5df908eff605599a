"""From a file as users save it to a data set: file → grid of cells → table with names → columns with roles.

A row or value is dropped or changed only on evidence in the file. Where two readings are plausible the reader stops
and names the key that settles it, and every guess has a key that overrules it.

`text`, `workbook` and `matlab` give the `cells`. `find` makes a `table` of them, with the help of `header` and
`totals`. `training_rows` turns it into a data set by `roles` and `dates`, and `new_rows` reads another table alike.
"""
