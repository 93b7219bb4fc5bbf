"""Whole boards: which ones, their tables, and their totals."""
