"""Triples, commands and vocabularies. No torch."""
