"""What the product writes: CSV that is safe to open, and its own JSON files."""
