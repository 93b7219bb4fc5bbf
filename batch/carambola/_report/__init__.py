"""Reports on disk: writing, resuming, reading and verifying them."""
