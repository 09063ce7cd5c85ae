"""Running cases: workers, the diff, and results."""
