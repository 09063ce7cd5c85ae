"""What is under test: our own kernel backends, and adapters for other implementations."""
