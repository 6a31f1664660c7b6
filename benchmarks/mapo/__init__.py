"""The runs, tables and speeds of questions about tables."""
