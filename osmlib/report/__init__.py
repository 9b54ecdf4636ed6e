"""Figures, tables, the book and the command line."""
