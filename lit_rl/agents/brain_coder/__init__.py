"""Learners that write a program for one task, and see only its reward."""
