"""The Regimes page, and the dashboard's entry point."""

from regimes.ui.shell import page

with page("Regimes"):
    pass
