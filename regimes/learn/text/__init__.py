"""Classifying texts, and cutting unspaced ones into words."""
