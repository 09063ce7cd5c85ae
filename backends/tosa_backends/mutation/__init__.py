"""Plants one fault at a time in the SPIR-V of a kernel, to measure what a suite catches."""
