"""Label propagation on graphs."""
