"""Free balls, with any start and velocity: one at a time, or millions."""
