"""Several holdings as one: what they do in each regime, and what they could lose."""
