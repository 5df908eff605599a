"""From findings to words, tables and figures, arranged as a page, a chapter and a screen. It trains nothing."""
