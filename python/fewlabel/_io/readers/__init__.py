"""Reads tables from files. ``formats`` lists the readers, and ``table`` gives columns their roles.

A message names its mend as an argument of ``read_table`` in backticks, such as `drop` or
`header=False`. A caller with other names for them, like the command line, respells those.
"""
