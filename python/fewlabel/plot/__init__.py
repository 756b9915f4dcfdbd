"""Figures that return matplotlib axes."""
