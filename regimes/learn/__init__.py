"""Learning from labelled tables and texts, with no knowledge of markets.

A `Task` holds rows, their targets and their folds. `compare` tries models on any task. Rows are
the first axis here, as scikit-learn has it.
"""
