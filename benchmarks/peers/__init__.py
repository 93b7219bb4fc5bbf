"""Other ways to do each job, written as a skilled user would."""
