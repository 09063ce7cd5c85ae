"""A kernel for each TOSA operator: templates, their launch plans, and the lowering to SPIR-V."""
