"""The Projection page: whether a table's classes come apart, and along which columns."""

from regimes.ui.learn.projection import projected, show_projection
from regimes.ui.learn.source import choose_table
from regimes.ui.shell import page

with page("Projection"):
    subject = choose_table(quantities=False)
    subject.introduce("Projection")
    show_projection(projected(subject))
