"""Settles the orientation, ids, labels and features of a raw table, whatever its format."""
