"""The Text page: naive Bayes on labelled texts, and word segmentation."""

from regimes.ui.learn.classify_text import show_classify
from regimes.ui.learn.segment_text import show_segment
from regimes.ui.shell import lazy_tabs, page

with page("Text"):
    lazy_tabs("text_tab", {"Classify": show_classify, "Segment": show_segment})
