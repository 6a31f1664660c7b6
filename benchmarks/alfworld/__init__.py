"""ALFWorld: its runs and tables, and our engine beside the real one."""
