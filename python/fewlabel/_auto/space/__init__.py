"""Where the rows lie: axes, aligned batches and landmarks. None of it is learned from labels."""
