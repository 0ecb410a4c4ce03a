"""The public functions, and results that can explain and draw themselves."""
