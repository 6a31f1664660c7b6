"""The runs and the tables of QAit."""
