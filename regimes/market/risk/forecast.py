"""Forecasts of volatility."""

FORECAST_BARS = 20
