"""From bytes to a grid of cells or a typed table."""
