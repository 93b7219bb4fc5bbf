"""Single shots, on any board."""
