# error on iree_cpu (llvm-cpu, IREE 3.14.0rc20261115): compiling failed: iree-lld: error: undefined symbol: truncf
cases:
- name: reduced
  inputs:
    input1_0: {dtype: bf16, values: 0.0}
  graph:
  - op: floor
    name: [output_0]
    inputs: {input1: input1_0}
    outputs:
      output: {dtype: bf16, shape: []}
  - op: equal
    name: [output_1]
    inputs: {input1: output_0, input2: input1_0}
    outputs:
      output: {dtype: bool, shape: []}
  results: [output_1]
