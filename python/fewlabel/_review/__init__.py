"""The live page in which a user answers the labelling loop."""
