"""The runs, tables and speed of Brain Coder."""
