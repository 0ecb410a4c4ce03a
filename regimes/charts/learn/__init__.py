"""Charts of the pages that learn from tables and texts."""
