"""Plants one fault at a time in the SPIR-V of a shipped kernel, to measure what a suite catches.

The shipped kernels are the compute shaders with which `tosa_backends.kernels` implements each TOSA
operator. One with a fault in it is a *mutant*, and a test case that fails on it *kills* it. Start
with `mutator`, which is what `tosa-harness mutate` calls. `faults` lists the faults that can be
planted, `kernels` runs a mutant on a kernel's cases, and `equivalence`, helped by `dataflow`,
recognises faults that cannot change any result. Of the rest of the code, this package imports
`tosa_backends.kernels`, `tosa_backends.spirv` and `tosa_backends.program`. Nothing imports it: the
harness finds it by entry point.
"""
