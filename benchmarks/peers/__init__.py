"""Other ways to do each job, written as a skilled user would. None calls our kernels."""
