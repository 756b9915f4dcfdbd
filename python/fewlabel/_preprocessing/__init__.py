"""From a table as users hold it to finite numbers."""
