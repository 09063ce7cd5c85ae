"""Finding faults that no manifest names, and making them small."""
