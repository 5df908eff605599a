"""This package turns a study's findings into words, tables and figures. It trains nothing.

Start with `write.py`, which writes all the files of a report. `content.py` words the findings. `page.py`, `chapter.py`
and `screen.py` arrange them as the blocks of `document.py`, and `writers/` lays those out in each format.
"""
