"""BUILD.yaml: which backend runs which tests."""
