"""What the three `paper_*.py` commands are built from."""
