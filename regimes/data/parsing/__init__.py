"""From cells to numbers, dates and the meanings of names."""
