"""The statistical jump model, and the search that fits it."""
