"""Adds up the members' scores, to one for each row and class."""
