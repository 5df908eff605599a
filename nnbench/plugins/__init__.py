"""Users' own files, and adapters for other libraries."""
