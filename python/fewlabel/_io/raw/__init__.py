"""The raw table that every format gives: cells of text, typed columns, or a matrix."""
