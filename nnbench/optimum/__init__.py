"""This package searches a model of a table for the inputs that give the best output.

Start with `find.py`. docs/best-settings.md explains the method.

A *setting* is one value for each input. A *quantity* is something that a setting gives: a target, the probability of a
class, or one of the inputs. Settings are held as arrays (settings, inputs) in the user's units, a label as its index.

`options` says what is asked, and `question` ties its names to the model's columns. `measured` holds the table's rows.
`space` says which settings exist, `nearness` how far one is from the rows, and `predictions` what the model
expects of it. `search` runs the optimizer once, and `choice` decides which searches to run. `find` puts the answer
together as the types of `result`, with `remarks` and a `surface`.
"""
