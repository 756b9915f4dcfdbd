"""Rough-set reducts and their multi-view ensemble."""
