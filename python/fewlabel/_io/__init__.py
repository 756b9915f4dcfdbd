"""Reading tables, saving models and writing results."""
