"""All that only the files and pickles of release 0.2.0 need."""
