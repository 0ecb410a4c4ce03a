"""The Classifiers page: which model predicts a table's target best, and why."""

from regimes.ui.learn.classifiers import choose_comparison, show_comparison
from regimes.ui.learn.source import choose_table
from regimes.ui.shell import page

with page("Classifiers"):
    subject = choose_table(quantities=True)
    subject.introduce("Classifiers" if subject.task.classes else "Regressors")
    show_comparison(choose_comparison(subject.task))
