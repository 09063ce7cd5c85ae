//// nested_branches
void main() {
    int x;
    if (I(0) > 0) { if (I(1) > 0) x = 1; else x = I(2); } else if (I(3) > 0) x = 3; else x = 4;
    put(x);
}
//// early_return
void main() { put(1); if (I(0) < 0) return; put(2); if (I(1) < 0) { put(3); return; } put(4); }
//// collatz
void main() {
    uint n = (U(0) & 255u) + 1u, steps = 0u, peak = n;
    while (n != 1u) { n = (n & 1u) == 0u ? n / 2u : 3u * n + 1u; peak = max(peak, n); steps++; }
    put(steps); put(peak);
}
//// break_and_continue
void main() {
    int sum = 0, i;
    for (i = 0; i < 12; i++) { if ((I(i) & 3) == 0) continue; if ((I(i) & 15) == 1) break; sum += I(i); }
    put(sum); put(i);
}
//// do_while
void main() { uint x = U(0), n = 0u; do { x >>= 3; if (x == 5u) continue; n++; } while (x != 0u); put(n); }
//// nested_loops
void main() {
    int total = 0;
    for (int i = 0; i < (I(0) & 7); i++)
        for (int j = i; j < 6; j++) { if (j == (I(1) & 7)) break; total = total * 3 + j; }
    put(total);
}
//// swapped_loop_values
void main() { int a = I(0), b = I(1), c = 0; for (int i = 0; i < (I(2) & 7); i++) { int t = a; a = b; b = c; c = t; } put(a); put(b); put(c); }
//// value_from_last_iteration
void main() { int last, i = 0; for (;;) { last = I(i) * 3; if ((last & 3) == 0 || ++i == 9) break; } put(last); }
//// switch_cases
void main() {
    switch (I(0) >> 29) { case -4: case 0: put(1); break; case -1: put(I(1)); break; case 2: break; default: put(9); }
    put(0x77);
}
//// switch_fallthrough
void main() {
    int x = I(1);
    switch (U(0) & 7u) { case 0u: x += 1; case 1u: x *= 3; if (x < 0) break; default: x ^= 5; case 4u: x -= 7; }
    put(x);
}
//// switch_in_loop
void main() {
    int x = 0;
    for (int i = 0; i < 8; i++) {
        switch (I(i) & 7) { case 0: continue; case 1: put(x); return; case 2: x += 10; break; }
        x = x * 2 + 1;
    }
    put(x);
}
//// short_circuits
bool note(int k) { put(k); return I(k) > 0; }
void main() { put(note(0) && (note(1) || note(2))); put(note(3) ? note(4) : !note(5)); }
//// return_from_loop
int find(int mask) { for (int i = 0; i < 10; i++) if ((I(i) & mask) == 0) return i; return -1; }
void main() { put(find(3)); put(find(15) * 16 + find(1)); }
//// out_parameters
void order(inout int a, inout int b, out bool swapped) { swapped = a > b; if (!swapped) return; int t = a; a = b; b = t; }
void main() { int v[3] = int[](I(0), I(1), I(2)); bool s; order(v[0], v[1], s); put(s); order(v[1], v[2], s); put(s); PUT_EACH(v) }
//// calls_in_loops
int digits(uint x) { int seen[4] = int[](0, 0, 0, 0); for (; x != 0u; x >>= 2) seen[x & 3u]++; return seen[1] * 32 + seen[3]; }
void main() { for (int i = 0; i < (I(0) & 3); i++) put(digits(U(i))); }
//// greatest_common_divisor
void main() { uint a = U(0), b = U(1) >> 12; while (b != 0u) { uint r = a % b; a = b; b = r; } put(a); }
//// binary_search
void main() {
    int low = 0, high = 1000;
    while (low < high) { int middle = (low + high) / 2; if (ints[middle] < I(0)) low = middle + 1; else high = middle; }
    put(low);
}
