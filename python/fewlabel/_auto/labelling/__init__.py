"""The parts of the labelling loop: what it learns, what it asks, and what it has proven."""
