"""What deserves the user's attention after a fit. Each kind is one class."""
