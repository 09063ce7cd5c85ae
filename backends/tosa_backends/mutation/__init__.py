"""Plants one fault at a time in the SPIR-V of a shipped kernel, to measure what a suite catches.

A kernel with a fault in it is a *mutant*, and a case that fails on it *kills* it. Start with
`mutator`, which is what `tosa-harness mutate` calls. `faults` lists the faults that can be planted,
`kernels` runs a mutant on a kernel's cases, and `equivalence`, helped by `dataflow`, recognises
faults that cannot change any result. The package may import `kernels`, `spirv` and `program`.
"""
