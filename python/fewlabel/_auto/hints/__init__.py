"""Weak evidence of a row's class: it teaches, and never tests."""
