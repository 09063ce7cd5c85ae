"""Writing cases as tests that other tools can run and judge."""
