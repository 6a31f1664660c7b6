"""TextWorld's cooking rules in our own engine, and the reader of its cooking games."""
