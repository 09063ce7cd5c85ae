// As in undefined.glsl, for what fences, barriers and atomics put in order.
//// last_workgroup_without_fences: data race on .* of binding 0
void main() {
    if (LOCAL != 0u) return;
    ints[GROUP] = 7;
    if (FIXED) memoryBarrierBuffer();
    if (atomicAdd(results[0], 1u) == 5u) { memoryBarrierBuffer(); results[1] = uint(ints[0] + ints[3]); }
}
//// write_after_the_release: data race on .* of binding 0
void main() {
    if (LOCAL != 0u) return;
    if (FIXED) ints[GROUP] = 7;
    memoryBarrierBuffer();
    bool last = atomicAdd(results[0], 1u) == 5u;
    if (!FIXED) ints[GROUP] = 7;
    if (last) { memoryBarrierBuffer(); results[1] = uint(ints[0]); }
}
//// release_to_the_workgroup_only: data race on .* of binding 0
void main() {
    if (LOCAL != 0u) return;
    ints[GROUP] = 7;
    if (FIXED) memoryBarrier(); else groupMemoryBarrier();
    if (atomicAdd(results[0], 1u) == 5u) { memoryBarrier(); results[1] = uint(ints[0]); }
}
//// earlier_fences_excuse_nothing: data race on .* of %tile
shared int tile[32], total;
void main() {
    tile[LOCAL] = 0; if (LOCAL == 0u) total = 0;
    memoryBarrierShared(); barrier(); atomicAdd(total, 1); memoryBarrierShared(); barrier();
    tile[LOCAL] = I(0); memoryBarrierShared(); atomicAdd(total, 1);
    if (FIXED) barrier();
    put(tile[LOCAL ^ 1u]);
}
//// fence_before_the_write: data race on .* of binding 0
void main() { memoryBarrierBuffer(); ints[ID] = 1; if (FIXED) memoryBarrierBuffer(); barrier(); put(ints[ID ^ 1u]); }
//// reader_is_not_the_last_to_arrive: data race on .* of binding 0
void main() {
    if (LOCAL != 0u) return;
    ints[GROUP] = 7; memoryBarrierBuffer();
    if (atomicAdd(results[0], 1u) == (FIXED ? 5u : 4u)) { memoryBarrierBuffer(); results[1] = uint(ints[5]); }
}
//// acquired_from_another_counter: data race on .* of binding 0
void main() {
    if (LOCAL != 0u) return;
    ints[GROUP] = 7; memoryBarrierBuffer();
    if (atomicAdd(results[GROUP % 2u], 1u) == 2u) { memoryBarrierBuffer(); results[2u + GROUP] = uint(ints[FIXED ? GROUP % 2u : 0u]); }
}
//// order_through_two_counters: data race on .* of binding 0
void main() {
    if (LOCAL != 0u) return;
    ints[GROUP] = 7; memoryBarrierBuffer();
    if (atomicAdd(results[GROUP % 2u], 1u) != 2u) return;
    if (FIXED) memoryBarrierBuffer();
    if (atomicAdd(results[2], 1u) == 1u) { memoryBarrierBuffer(); results[3] = uint(ints[0] + ints[1]); }
}
//// signal_before_the_workgroup_has_written: data race on .* of binding 0
shared bool last;
void main() {
    ints[ID] = 7;
    if (FIXED) { memoryBarrierBuffer(); barrier(); }
    if (LOCAL == 0u) { memoryBarrierBuffer(); last = atomicAdd(results[47], 1u) == 5u; }
    memoryBarrierBuffer(); barrier();
    if (last) put(ints[LOCAL]);
}
//// acquired_by_one_invocation_only: data race on .* of binding 0
void main() {
    bool last = false;
    if (LOCAL == 0u) { ints[GROUP] = 7; memoryBarrierBuffer(); last = atomicAdd(results[47], 1u) == 5u; }
    last = subgroupAny(last); memoryBarrierBuffer();
    if (FIXED) barrier();
    if (last) put(ints[0]);
}
//// barrier_as_the_release: data race on .* of binding 0
void main() {
    ints[ID] = 7;
    if (FIXED) controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    else controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    if (LOCAL == 0u && atomicAdd(results[0], 1u) == 5u) { memoryBarrierBuffer(); results[1] = uint(ints[33]); }
}
//// buffer_is_not_coherent: data race on .* of binding 1.*coherent
void main() {
    if (LOCAL != 0u) return;
    if (FIXED) ints[GROUP] = 7; else floats[GROUP] = 7.0;
    memoryBarrierBuffer();
    if (atomicAdd(results[0], 1u) == 5u) { memoryBarrierBuffer(); results[1] = FIXED ? uint(ints[0]) : uint(floats[0]); }
}
//// lock_without_a_release: data race on .* of binding 0
void main() {
    for (bool done = LOCAL > 1u; !done;) if (atomicCompSwap(results[0], 0u, 1u) == 0u) {
        memoryBarrierBuffer(); ints[0]++;
        if (FIXED) memoryBarrierBuffer();
        atomicExchange(results[0], 0u); done = true;
    }
}
//// last_invocation_in_shared_memory: data race on .* of %tile
shared uint tile[32], arrived;
void main() {
    if (LOCAL == 0u) arrived = 0u;
    barrier(); tile[LOCAL] = ID; memoryBarrierShared();
    if (atomicAdd(arrived, 1u) == (FIXED ? 31u : 30u)) { memoryBarrierShared(); put(tile[31]); }
}
//// fence_by_someone_else: data race on .* of binding 0
void main() {
    if (LOCAL == 1u) ints[GROUP] = 7;
    if (LOCAL == (FIXED ? 1u : 0u)) memoryBarrierBuffer();
    barrier(); put(ints[GROUP]);
}
//// fence_for_the_subgroup_only: data race on .* of binding 0
void main() { ints[ID] = 1; if (FIXED) groupMemoryBarrier(); else subgroupMemoryBarrierBuffer(); barrier(); put(ints[ID ^ 16u]); }
//// write_between_the_fence_and_the_barrier: data race on .* of binding 0
void main() { ints[ID] = 1; memoryBarrierBuffer(); ints[ID + 512u] = 2; barrier(); put(ints[ID ^ (FIXED ? 1u : 513u)]); }
//// subgroup_barrier_missed_by_the_writer: data race on .* of %tile
shared int tile[32];
void main() { tile[LOCAL] = I(0); if (LOCAL % 8u < (FIXED ? 4u : 2u)) { subgroupBarrier(); put(tile[LOCAL ^ 2u]); } }
//// atomic_for_the_workgroup_only: data race on .* of binding 2
void main() { atomicAdd(results[FIXED ? GROUP : 0u], 1u, gl_ScopeWorkgroup, 0, 0); }
//// atomic_between_the_fence_and_the_barrier: data race on .*this read and the atomic write
void main() {
    if (LOCAL == 0u) ints[GROUP] = 0;
    memoryBarrierBuffer(); barrier();
    atomicAdd(ints[GROUP], 1);
    if (FIXED) memoryBarrierBuffer();
    barrier(); put(ints[GROUP]);
}
