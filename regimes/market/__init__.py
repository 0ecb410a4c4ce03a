"""From a price history to regimes, and what can be said about them."""
