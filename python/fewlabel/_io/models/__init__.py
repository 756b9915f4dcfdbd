"""Saves fitted models without pickle. docs/model-format.md describes the file."""
