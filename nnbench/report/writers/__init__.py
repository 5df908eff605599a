"""Each writer lays out the blocks of `report/document.py` in one format. Start with `markdown.py`, the shortest.

Import only the one that is needed, since python-docx is slow to load.
"""
