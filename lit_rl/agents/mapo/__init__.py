"""Agents that answer a question by writing a program, and learn from answers alone."""
