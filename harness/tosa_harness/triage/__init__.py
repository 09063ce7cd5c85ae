"""From results to changes of the lists: what can be enabled, and entries for what fails."""
