"""Hidden Markov models: arrays in, arrays out, with no knowledge of markets.

Inside this package time is the last axis, (states, rows) or (features, rows), so that loops over
rows use the processor's vector units. Row i of a transition matrix means "from state i".
"""
