"""Results in plain words and formatted tables, shared by the pages, the terminal and the brief."""
