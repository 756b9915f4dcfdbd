"""How far to trust the scores: support, the model of error, and what follows from it."""
