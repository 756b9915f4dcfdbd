"""The default classifier and the default selector."""
