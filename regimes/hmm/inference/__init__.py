"""From log densities to state probabilities and paths, for any emissions.

`densities` are log densities, (states, rows). `edges` holds the first row of each sequence, then
the total number of rows.
"""
