"""Pictures. Nothing outside this package imports Matplotlib."""
