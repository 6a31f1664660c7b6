"""The command line, and the same programs for notebooks. Only this package may name worlds."""
