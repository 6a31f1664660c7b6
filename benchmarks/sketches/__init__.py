"""The worlds of policy sketches."""
