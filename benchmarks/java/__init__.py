"""The runs and the tables of TextWorldExpress and ScienceWorld."""
