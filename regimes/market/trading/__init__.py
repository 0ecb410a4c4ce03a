"""From calls to positions, and from positions to money."""
