"""How far the regimes and their forecasts can be trusted."""
