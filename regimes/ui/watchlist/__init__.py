"""The parts of the Watchlist page."""
