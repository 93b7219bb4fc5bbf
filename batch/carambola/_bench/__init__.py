"""Check kernels that play shots, and time the right ones."""
