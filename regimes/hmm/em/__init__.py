"""Fitting a hidden Markov model: starts, a race between them, and the compiled EM step."""
