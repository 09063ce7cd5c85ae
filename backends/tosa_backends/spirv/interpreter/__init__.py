"""A SPIR-V interpreter that runs thousands of invocations at once in numpy, and stops at undefined
behaviour: an access out of bounds, a data race, or the use of an undefined value.

A module is compiled once, in two stages. `lowering` inlines its calls and splits its values into
scalars, giving the register code that `code` defines. `steps` turns that code into Python closures.
`dispatch` then executes the closures on a *run*: a batch of whole workgroups, in which each
invocation is one *lane* of every numpy array, and all lanes move in lockstep under a mask.

Start with `dispatch`, then `run`, `values` and `code`. The other modules fall into three groups:

- Arithmetic: `rules` describes an operation; `scalar`, `glsl`, `linear` and `subgroups` define
  them; `operations` lowers them; `folding` evaluates them on specialization constants;
  `imprecision` and `inexact` replace the float ones by those of the least exact Vulkan driver.
- Memory: `pointers` and `variable_pointers` lower accesses; `memory` and `atomics` perform them.
- Ordering: `barriers` implements synchronization; `races` and `exact_races` find data races.

From the enclosing package `tosa_backends.spirv`, this one imports only `module`, `types`, `layout`,
`structure`, `signatures` and `errors`. It cannot import `reader`, which uses `folding`.
"""
