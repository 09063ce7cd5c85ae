//// shared_reversal
shared int tile[32];
void main() { tile[LOCAL] = I(0); barrier(); put(tile[31u - LOCAL]); }
//// shared_reduction
shared int sums[32];
void main() {
    sums[LOCAL] = I(0);
    for (uint reach = 16u; reach > 0u; reach >>= 1) { barrier(); if (LOCAL < reach) sums[LOCAL] += sums[LOCAL + reach]; }
    barrier(); put(sums[0]);
}
//// shared_scan
shared uint sums[2][32];
void main() {
    int side = 0; sums[0][LOCAL] = U(0);
    for (uint reach = 1u; reach < 32u; reach *= 2u, side ^= 1) {
        barrier(); sums[side ^ 1][LOCAL] = sums[side][LOCAL] + (LOCAL >= reach ? sums[side][LOCAL - reach] : 0u);
    }
    put(sums[side][LOCAL]);
}
//// shared_structs
struct Cell { bool odd; vec2 point; int16_t small; };
shared Cell cells[32];
void main() {
    cells[LOCAL] = Cell((I(0) & 1) == 1, V2(0), int16_t(I(1))); barrier();
    Cell cell = cells[LOCAL ^ 5u]; put(cell.odd); PUT_EACH(cell.point) put(int(cell.small));
}
//// barriers_by_workgroup
shared int ring[32];
void main() {
    int x = I(0);
    if (GROUP == 4u) return;
    for (uint i = 0u; i < GROUP; i++) { ring[LOCAL] = x; barrier(); x += ring[(LOCAL + 1u) % 32u]; barrier(); }
    put(x);
}
//// buffer_barrier
void main() { results[ID] = U(0); memoryBarrierBuffer(); barrier(); results[1000u + ID] = results[ID ^ 9u]; }
//// atomic_histogram
void main() { atomicAdd(results[U(0) & 15u], 1u); atomicAdd(results[16], U(1)); }
//// atomic_extremes
layout(binding = 2) buffer Signed { int signedResults[]; };
void main() {
    uint slot = U(0) & 3u;
    atomicMax(results[slot], U(1)); atomicMin(signedResults[4u + slot], I(1)); atomicMax(signedResults[8u + slot], I(1));
    atomicOr(results[12u + slot], 1u << (U(2) & 31u)); atomicXor(results[16u + slot], U(3)); atomicAnd(ints[1000u + slot], ~(1 << LOCAL / 4u));
}
//// atomic_tickets
void main() { uint ticket = atomicAdd(results[0], 1u); results[1u + ticket] = ticket * 3u; }
//// atomic_exchanges
void main() {
    uint own = 5u + ID;
    results[1000u + ID] = atomicExchange(results[own], U(0)) + atomicCompSwap(results[own], U(0) & ~1u, 7u);
    if (atomicCompSwap(results[0], 0u, 1u) == 0u) atomicAdd(results[1], 1u);
}
//// shared_atomics
shared uint least, total;
void main() {
    if (LOCAL == 0u) { least = ~0u; total = 0u; }
    barrier(); atomicMin(least, U(0)); atomicAdd(total, U(0)); barrier();
    put(least); put(total);
}
//// subgroup_reductions
void main() {
    put(subgroupAdd(I(0))); put(subgroupMul(I(0) | 1)); put(subgroupMin(I(0))); put(subgroupMax(U(0)));
    put(subgroupAnd(U(0) | U(1))); put(subgroupOr(U(0) & U(1))); put(subgroupXor(U(0))); PUT_EACH(subgroupAdd(V2(0))) put(subgroupMax(F(0)));
}
//// subgroup_scans
void main() {
    put(subgroupInclusiveAdd(I(0))); put(subgroupExclusiveAdd(I(0))); put(subgroupExclusiveMin(I(0)));
    put(subgroupInclusiveMax(F(0))); put(subgroupExclusiveMul(U(0))); put(subgroupInclusiveXor(I(0) > 0));
}
//// subgroup_votes
void main() { put(subgroupAll(I(0) > -2000000000)); put(subgroupAny(I(0) > 2000000000)); put(subgroupAllEqual(ID / 12u)); put(subgroupElect()); }
//// subgroup_ballots
void main() {
    uvec4 votes = subgroupBallot(I(0) > 0 || gl_SubgroupInvocationID == 2u);
    PUT_EACH(votes) put(subgroupBallotBitCount(votes)); put(subgroupBallotExclusiveBitCount(votes));
    put(subgroupBallotInclusiveBitCount(votes)); put(subgroupBallotFindLSB(votes)); put(subgroupBallotFindMSB(votes));
    put(subgroupInverseBallot(votes)); put(subgroupBallotBitExtract(votes, 1u)); put(gl_SubgroupLtMask.x); put(gl_SubgroupEqMask.x);
}
//// subgroup_shuffles
void main() {
    uint lane = gl_SubgroupInvocationID; int up = subgroupShuffleUp(I(0), 1u), down = subgroupShuffleDown(I(0), 2u);
    put(subgroupBroadcast(I(0), 3u)); put(subgroupShuffle(I(0), U(1) % gl_SubgroupSize)); PUT_EACH(subgroupShuffleXor(V2(0), 1u))
    put(lane > 0u ? up : 0); put(lane + 2u < gl_SubgroupSize ? down : 0); put(gl_SubgroupID); put(gl_NumSubgroups);
}
//// subgroup_quads
void main() { put(subgroupQuadBroadcast(I(0), 2u)); put(subgroupQuadSwapHorizontal(I(0))); put(subgroupQuadSwapVertical(I(0))); put(subgroupQuadSwapDiagonal(I(0))); }
//// subgroup_divergence
void main() { if (I(0) > 0) { put(subgroupAdd(I(1))); put(subgroupBroadcastFirst(ID)); put(subgroupElect()); } else put(subgroupBallot(true).x); }
