"""Tokens, triples, commands and vocabularies. No torch."""
