"""Labels, validation, base classes, threads and workers."""
