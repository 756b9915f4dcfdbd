"""The safe subspace ensemble (S3LSE)."""
