"""Users' tables in files, streamed through a kernel a block at a time."""
