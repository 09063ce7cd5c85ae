//// swizzles
void main() { vec4 v = V4(0); v.zx = v.xw * 2.0; PUT_EACH(v.wzyx) PUT_EACH(vec4(v.yy, V2(5))) }
//// vector_products
void main() { put(dot(V4(0), V4(4))); PUT_EACH(cross(V3(0), V3(3))) PUT_EACH(V3(0) * F(7)) }
//// vector_logic
void main() {
    bvec4 less = lessThan(V4(0), V4(4));
    put(any(less)); put(all(less.xy)); PUT_EACH(not(less)) PUT_EACH(mix(V4(0), V4(8), less)) put(less.xy == less.zw);
}
//// dynamic_components
void main() { vec4 v = V4(0); v[U(0) & 3u] = 9.0; PUT_EACH(v) put((v * 2.0)[U(1) & 3u]); put(gl_GlobalInvocationID[U(0) % 3u]); }
//// matrix_products
void main() {
    mat3x2 a = mat3x2(V2(0), V2(2), V2(4)); mat2x3 b = mat2x3(V3(6), V3(9));
    PUT_EACH(a * V3(1)) PUT_EACH(V2(3) * a) mat2 c = a * b; PUT_EACH(c[0]) PUT_EACH(c[1]) PUT_EACH((b * a)[2])
}
//// matrix_shapes
void main() {
    mat3x4 m = outerProduct(V4(0), V3(4)); mat4x3 t = transpose(m * 2.0);
    PUT_EACH(t[U(0) & 3u]) PUT_EACH(matrixCompMult(m, m)[1]) put(determinant(mat3(V3(0), V3(3), V3(6))));
    put(determinant(mat2(V4(2))));
}
//// structs
struct Inner { ivec2 pair; bool flag; };
struct Outer { float x; Inner inner[2]; };
void main() {
    Outer a = Outer(F(0), Inner[](Inner(ivec2(I(0), I(1)), I(2) > 0), Inner(ivec2(3), false))), b = a;
    b.inner[U(0) & 1u].pair.y++;
    put(b.x); put(a.inner[0] == b.inner[0]); PUT_EACH(b.inner[1].pair) put(b.inner[U(1) & 1u].flag);
}
//// private_sort
void main() {
    int keys[7];
    for (int i = 0; i < 7; i++) {
        int j = i, key = I(i);
        for (; j > 0 && keys[j - 1] > key; j--) keys[j] = keys[j - 1];
        keys[j] = key;
    }
    PUT_EACH(keys)
}
//// constant_tables
const int primes[8] = int[](2, 3, 5, 7, 11, 13, 17, 19);
const vec2 corners[3] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6));
void main() { put(primes[U(0) & 7u]); PUT_EACH(corners[U(1) % 3u]) }
//// nested_arrays
int grid[3][4];
void main() {
    for (int r = 0; r < 3; r++) for (int c = 0; c < 4; c++) grid[r][c] = I(r) + c;
    int row[4] = grid[U(0) % 3u]; PUT_EACH(row)
}
//// buffer_structs
struct Item { vec3 position; float mass; ivec2 tags; };
layout(binding = 1) buffer Items { float head; Item items[]; };
void main() { Item item = items[ID % 100u]; PUT_EACH(item.position) put(item.mass); PUT_EACH(item.tags) put(items.length()); put(ints.length()); }
//// buffer_matrices
layout(binding = 1) buffer Matrices { mat3 plain[4]; layout(row_major) mat2x3 turned[4]; };
void main() { PUT_EACH(plain[ID & 3u] * V3(0)) mat2x3 m = turned[ID & 3u]; PUT_EACH(m[1]) put(turned[1][ID & 1u][ID % 3u]); }
//// scalar_layout
layout(binding = 1, scalar) buffer Packed { vec3 points[]; };
void main() { PUT_EACH(points[ID]) }
//// uniform_buffer
layout(binding = 3, std140) uniform Settings { int scale; int table[5]; vec3 shift; mat2 turn; };
void main() { put(scale + table[ID % 5u]); put(floatBitsToInt(shift.y)); put(floatBitsToInt(turn[1].x)); }
//// push_constants
layout(push_constant) uniform Pushed { uint first; int rest[3]; };
void main() { put(first * U(0)); put(rest[ID % 3u]); }
//// specialization_defaults
layout(constant_id = 0) const int N = 5;
layout(constant_id = 1) const bool DOUBLE = true;
const int M = DOUBLE ? N * 2 - 1 : N;
void main() { int values[M]; for (int i = 0; i < M; i++) values[i] = I(i) >> N; put(values[U(0) % M]); put(M); }
//// narrow_buffers
layout(binding = 0) buffer Bytes { int8_t bytes[]; };
layout(binding = 2) buffer Shorts { uint16_t shorts[]; };
layout(binding = 2) buffer Longs { int64_t longs[]; };
void main() { shorts[ID] = uint16_t(bytes[ID * 3u + 1u]); longs[100u + ID] = int64_t(bytes[ID]) << 40; }
//// update_in_place
void main() { ints[ID] += 5; ints[ID] *= ints[ID]; floats[1023u - ID] *= 2.0; }
//// built_ins
void main() { PUT_EACH(gl_GlobalInvocationID) PUT_EACH(gl_LocalInvocationID) PUT_EACH(gl_WorkGroupID) PUT_EACH(gl_NumWorkGroups) PUT_EACH(gl_WorkGroupSize) }
