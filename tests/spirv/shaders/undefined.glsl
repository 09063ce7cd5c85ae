// Each shader is wrong as it stands, and right with FIXED defined as true. The title's second half
// is a pattern for the message.
//// read_past_buffer: out of bounds: read of element 1024, bytes 4096 to 4099 of binding 0 \(Integers\).*invocation \(47, 3, 0\).*OpLoad.*shader.comp:2: void main
void main() { put(ints[ID + (FIXED ? 832u : 833u)]); }
//// write_before_buffer: out of bounds: write of element -1 .*invocation \(0, 0, 0\).*OpStore
void main() { ints[int(ID) - (FIXED ? 0 : 1)] = 1; }
//// read_past_buffer_when_active: out of bounds: read of element 1100
void main() { if (ID < (FIXED ? 11u : 12u)) put(ints[ID * 100u]); }
//// atomic_past_buffer: out of bounds: atomic write of bytes 4096 to 4099
void main() { atomicAdd(ints[FIXED ? 1023 : 1024], 1); }
//// past_private_array: out of bounds: index 4 among 4 elements of %values
void main() { int values[4]; for (int i = 0; i < (FIXED ? 4 : 5); i++) values[i] = I(i); put(values[U(0) & 3u]); }
//// past_shared_array: out of bounds: index 32 among 32 elements of %tile
shared int tile[32];
void main() { tile[LOCAL] = I(0); barrier(); put(tile[(LOCAL + 1u) % (FIXED ? 32u : 33u)]); }
//// into_the_next_member: out of bounds: index 4 among 4 elements of binding 0
layout(binding = 0) buffer Two { int first[4]; int second[4]; };
void main() { put(first[ID % (FIXED ? 4u : 5u)]); }
//// past_constant_table: out of bounds: index 3 among 3
const int table[3] = int[](4, 5, 6);
void main() { put(table[ID % (FIXED ? 3u : 4u)]); }
//// two_writers: data race on bytes 0 to 3 of binding 2.*this write and the write by invocation
void main() { results[FIXED ? ID : ID / 2u] = 1u; }
//// writers_in_two_workgroups: data race on .*this write and the write by
void main() { if (LOCAL == 0u) results[FIXED ? GROUP : 0u] = ID; }
//// read_of_a_neighbours_write: data race on .*this read and the write by invocation.*the other is OpStore
void main() { ints[ID] = 1; put(ints[FIXED ? ID : ID ^ 1u]); }
//// write_after_a_neighbours_read: data race on .*this write and the read by invocation
void main() { int x = ints[FIXED ? ID : ID + 1u]; ints[ID] = x; }
//// write_after_shared_reads: data race on .*this write and the read by several invocations
void main() { int x = ints[FIXED ? 500 : 191]; if (ID == 191u) ints[ID] = x + 1; }
//// missing_barrier: data race on .* of %tile.*this read and the write
shared int tile[32];
void main() { tile[LOCAL] = I(0); if (FIXED) barrier(); put(tile[31u - LOCAL]); }
//// missing_second_barrier: data race on .* of %tile.*this write and the read
shared int tile[32];
void main() { for (int i = 0; i < 2; i++) { tile[LOCAL] = I(i); barrier(); put(tile[LOCAL ^ 1u]); if (FIXED) barrier(); } }
//// barrier_missed_by_one_workgroup: data race on .* of %tile.*workgroup \(1, 1, 0\)
shared int tile[32];
void main() { tile[LOCAL] = I(0); if (FIXED || GROUP != 4u) barrier(); put(tile[LOCAL ^ 1u]); }
//// barrier_does_not_reach_other_workgroups: data race on .*by the workgroup of
void main() { ints[ID] = 1; memoryBarrierBuffer(); barrier(); put(ints[ID ^ (FIXED ? 1u : 32u)]); }
//// barrier_without_buffer_fence: data race on .* of binding 0.*needs memoryBarrierBuffer
void main() { ints[ID] = 1; if (FIXED) memoryBarrierBuffer(); barrier(); put(ints[ID ^ 1u]); }
//// subgroup_barrier_does_not_reach_other_subgroups: data race on .*by the subgroup of
shared int tile[32];
void main() { tile[LOCAL] = I(0); subgroupBarrier(); put(tile[LOCAL ^ (FIXED ? 7u : 8u)]); }
//// plain_read_beside_atomics: data race on .*this read and the atomic write
void main() { atomicAdd(ints[0], 1); put(FIXED ? atomicAdd(ints[0], 0) : ints[0]); }
//// race_through_an_alias: data race on .*this read and the write
layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
void main() { bytes[4u * ID + 3u] = uint8_t(1); put(ints[FIXED ? ID : ID + 1u]); }
//// barrier_in_a_branch: barrier in divergent control flow: invocation \(0, 1, 0\).* does not reach it.*OpControlBarrier
void main() { if ((FIXED ? GROUP : LOCAL) < 16u) barrier(); }
//// barrier_after_a_return: barrier in divergent control flow
void main() { if (ID >= (FIXED ? 160u : 170u)) return; barrier(); }
//// barrier_in_a_ragged_loop: barrier in divergent control flow
void main() { for (uint i = 0u; i < (FIXED ? GROUP : LOCAL + 1u); i++) barrier(); }
//// division_by_zero: integer division by zero: 77 / 0.*OpSDiv
void main() { if (!FIXED || I(0) != 0) put(77 / I(0)); }
//// unused_remainder_by_zero: integer division by zero.*OpUMod
void main() { uint unused = U(1) % (FIXED ? ID + 1u : ID); }
//// division_overflow: integer division overflows: -2147483648 \(0x80000000\) / -1
void main() { if (!FIXED || ID != 5u) put(I(0) / ints[2]); }
//// unset_variable_stored: undefined value reaches binding 2 \(Results\): %x is read before it is written
void main() { int x; if (FIXED || I(0) != 255) x = 1; put(x); }
//// unset_variable_in_a_branch: undefined value reaches a branch: %x
void main() { int x; if (FIXED) x = 1; if (x + I(0) > 0) put(1); }
//// unset_variable_in_a_switch: undefined value reaches a branch: %x
void main() { int x; if (FIXED) x = 1; switch (x) { case 1: put(1); } }
//// unset_variable_in_an_address: undefined value reaches an address: %x
void main() { int x; if (FIXED) x = 1; put(ints[x & 7]); }
//// unset_on_a_later_call: undefined value reaches .*%x
int once(int i) { int x; if (FIXED || i == 0) x = 1; return x; }
void main() { for (int i = 0; i < 2; i++) put(once(i)); }
//// unset_array_on_a_later_call: undefined value reaches .*of %x were never written
int once(int i) { int x[2]; x[FIXED ? i : 0] = 1; return x[i]; }
void main() { for (int i = 0; i < 2; i++) put(once(i)); }
//// unset_shared_memory: undefined value reaches .*bytes 124 to 127 of %tile were never written
shared int tile[32];
void main() { if (FIXED || LOCAL < 31u) tile[LOCAL] = 1; barrier(); put(tile[31u - LOCAL]); }
//// unset_shared_counter: undefined value reaches .*of %total were never written
shared uint total;
void main() { if (FIXED && LOCAL == 0u) total = 0u; barrier(); atomicAdd(total, 1u); barrier(); put(total); }
//// undefined_through_shared_memory: undefined value reaches .*given an undefined value
shared int tile[32];
void main() { int x; tile[LOCAL] = 0; barrier(); if (FIXED || LOCAL > 0u) x = 1; tile[LOCAL] = x; barrier(); put(tile[0]); }
//// unset_component: undefined value reaches .*%v
void main() { vec3 v; v.xy = V2(0); vec3 w = v * 2.0; put(FIXED ? w.y : w.z); }
//// shift_past_the_width: undefined value reaches .*7 is shifted by 32.*made by .*OpShiftLeftLogical
void main() { put(7u << ID % (FIXED ? 32u : 33u)); }
//// shift_kept_by_a_select: undefined value reaches .*is shifted by 32
void main() { uint shifted = U(0) >> ID; put(mix(0u, shifted, ID < (FIXED ? 32u : 33u))); }
//// undefined_bits_masked_away: undefined value reaches .*%word
void main() { uint word; word = word & 0xffff0000u | U(0) >> 16; put(word & (FIXED ? 0xffffu : 0x1ffffu)); }
//// crossed_clamp: undefined value reaches .*minimum of 101, above the maximum of 100.*SClamp
void main() { put(clamp(I(0), int(FIXED ? ID / 2u : ID), 100)); }
//// crossed_float_clamp: undefined value reaches .*minimum of 1.0, above the maximum of 0.5
void main() { put(clamp(F(0), float(ID & 1u), FIXED ? 1.0 : 0.5)); }
//// nan_in_a_clamp: undefined value reaches .*either operand.*FClamp
void main() { float x = F(0) / F(0), y = clamp(x, 0.0, 1.0); put(FIXED && isnan(x) ? x : y); }
//// nan_in_a_maximum: undefined value reaches .*nan and 2.0 may be either.*FMax
void main() { float x = F(0) / F(0); put(max(x, FIXED ? x : 2.0)); }
//// power_of_a_negative_number: undefined value reaches .*to the power 2.0.*Pow
void main() { put(pow(FIXED ? abs(F(0)) : F(0), 2.0)); }
//// zero_to_the_power_zero: undefined value reaches .*0.0 to the power 0.0
void main() { put(pow(float(ID), FIXED ? 1.0 : 0.0)); }
//// field_past_the_width: undefined value reaches .*a field of 9 bits at bit 24
void main() { put(bitfieldExtract(U(0), 24, int(ID % (FIXED ? 9u : 10u)))); }
//// float_too_large_for_an_integer: undefined value reaches .*converted to an integer that cannot hold it
void main() { put(int(float(ID & 1u) * (FIXED ? -2147483648.0 : 2147483648.0))); }
//// negative_remainder: undefined value reaches .*an operand is negative
void main() { put((int(ID) - (FIXED ? 0 : 1)) % 5); }
//// shuffle_from_an_inactive_invocation: undefined value reaches .*invocation 1 of the subgroup is inactive
void main() { if (LOCAL % 2u == 0u) put(subgroupShuffleXor(I(0), FIXED ? 2u : 1u)); }
//// undefined_in_a_subgroup_sum: undefined value reaches .*%x
void main() { int x; if (FIXED || LOCAL != 3u) x = 1; int sum = subgroupAdd(x); if (LOCAL == 0u) put(sum); }
//// endless_loop: step limit.*invocation \(7, 0, 0\).*OpLoopMerge
void main() { uint i = ID == 7u ? 1u : 0u; while (i != 100u) i += FIXED ? 1u : 2u; put(i); }
