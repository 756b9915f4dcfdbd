"""Turns the bytes of each format into a raw table, by its library where there is one."""
