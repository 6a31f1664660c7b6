"""The runs and the tables of iMRC."""
