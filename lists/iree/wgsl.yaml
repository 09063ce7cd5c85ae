# For iree_wgsl alone: IREE's SPIR-V, translated to WGSL and run by wgpu.

xfail:
  - test: blocks
    op: conv2d
    status: error
    reason: vectors of narrow elements are read and written as if each element had 32 bits
