"""The answerers that ship."""
