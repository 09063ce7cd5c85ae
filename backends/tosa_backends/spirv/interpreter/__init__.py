"""A SPIR-V interpreter that runs all invocations at once, and names undefined behaviour."""
