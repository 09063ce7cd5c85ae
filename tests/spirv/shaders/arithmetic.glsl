//// wrapping_integers
void main() { put(I(0) + I(1)); put(I(0) - I(1)); put(I(0) * I(1)); put(-I(0)); put(~I(0)); }
//// division
void main() {
    int d = (I(1) >> 20) | 2;
    put(I(0) / d); put(I(0) / 7); put(I(0) / -3); put(U(0) / uint(d)); put(U(0) % uint(d));
    put(U(0) % 10u); put((I(0) & 0xffff) % abs(d));
}
//// shifts
void main() { uint s = U(1) & 31u; put(I(0) << s); put(I(0) >> s); put(U(0) >> s); put(I(0) >> 31); }
//// bitwise
void main() { put(I(0) & I(1)); put(I(0) | I(1)); put(I(0) ^ I(1)); put(bitfieldReverse(U(0))); }
//// bit_fields
void main() {
    int offset = I(1) & 15, bits = I(2) & 15;
    put(bitfieldExtract(I(0), offset, bits)); put(bitfieldExtract(U(0), offset, bits));
    put(bitfieldInsert(I(0), I(3), offset, bits)); put(bitfieldExtract(I(0), 4, 28));
}
//// bit_searches
void main() { put(bitCount(I(0))); put(findLSB(I(0))); put(findMSB(I(0))); put(findMSB(U(0))); }
//// extended_arithmetic
void main() {
    uint high, low, flag; int signedHigh, signedLow;
    umulExtended(U(0), U(1), high, low); put(high); put(low);
    imulExtended(I(0), I(1), signedHigh, signedLow); put(signedHigh); put(signedLow);
    put(uaddCarry(U(0), U(1), flag)); put(flag); put(usubBorrow(U(0), U(1), flag)); put(flag);
}
//// extended_vectors
void main() {
    ivec3 high, low;
    imulExtended(ivec3(I(0), I(1), I(2)), ivec3(I(3), -5, I(0)), high, low);
    PUT_EACH(high) PUT_EACH(low)
}
//// integer_comparisons
void main() {
    int a = I(0) >> 29, b = I(1) >> 29;
    put(a < b); put(a <= b); put(a > b); put(a >= b); put(a == b); put(a != b);
    put(uint(a) < uint(b)); put(uint(a) <= uint(b)); put(uint(a) > uint(b)); put(uint(a) >= uint(b));
}
//// integer_extremes
void main() {
    put(min(I(0), I(1))); put(max(I(0), I(1))); put(min(U(0), U(1))); put(max(U(0), U(1)));
    put(clamp(I(0), -1000, 1 << 30)); put(clamp(U(0), 7u, 3000000000u)); put(abs(I(0))); put(sign(I(0)));
}
//// bytes
void main() {
    int8_t a = int8_t(I(0)), b = int8_t(I(1)); uint8_t c = uint8_t(a);
    put(int(a + b)); put(int(a * b)); put(int(a >> (I(2) & 7))); put(uint(c >> (I(2) & 7)));
    put(a < b); put(uint(c / uint8_t(3))); put(int(max(a, b)));
}
//// shorts
void main() {
    int16_t a = int16_t(I(0)), b = int16_t(I(1));
    put(int(a - b)); put(int(a * b)); put(int(a << (I(2) & 15))); put(int(a / int16_t(-9)));
    put(uint(uint16_t(a) >> 3)); put(int(abs(a))); put(float(a));
}
//// longs
void main() {
    int64_t a = int64_t(I(0)) * I(1), b = int64_t(I(2)) | 2;
    PUT64(a) PUT64(a * a) PUT64(a / b) PUT64(a >> (I(3) & 63)) PUT64(uint64_t(a) % uint64_t(b))
    PUT64(min(a, b)) put(a < b); put(uint64_t(a) < uint64_t(b));
}
//// recut_bits
void main() {
    u8vec4 bytes = unpack8(U(0)); PUT_EACH(uvec4(bytes)) put(pack32(bytes.wzyx));
    i16vec2 halves = unpack16(I(1)); PUT_EACH(ivec2(halves))
    uint64_t whole = pack64(u16vec4(U(0), U(1), U(2), U(3))); PUT64(whole) PUT_EACH(unpack32(whole + 1))
}
//// float_arithmetic
void main() { put(F(0) + F(1)); put(F(0) - F(1)); put(F(0) * F(1)); put(F(0) / 4.0); put(fma(F(0), F(1), F(2))); put(mod(F(0), 2.0)); }
//// float_rounding
void main() {
    float x = F(0), whole;
    put(floor(x)); put(ceil(x)); put(trunc(x)); put(roundEven(x)); put(fract(x)); put(modf(x, whole)); put(whole);
}
//// float_choices
void main() {
    put(min(F(0), F(1))); put(max(F(0), F(1))); put(clamp(F(0), -1.0, 2.5)); put(abs(F(0)));
    put(sign(F(0))); put(step(F(0), F(1))); put(mix(F(0), F(1), 0.25)); put(smoothstep(-4.0, 4.0, F(0)));
}
//// float_specials
void main() {
    float x = uintBitsToFloat(U(0) & 0x80400000u | 0x7f800000u), y = F(0);
    put(isnan(x)); put(isinf(x)); put(isnan(y)); put(x < y); put(x >= y); put(x == y); put(x != y);
}
//// float_exponents
void main() { int e; put(frexp(F(0) + 0.0625, e)); put(e); put(ldexp(F(0), I(0) >> 27)); }
//// conversions
void main() {
    put(float(I(0))); put(float(U(0))); put(int(F(0) * 100.0)); put(uint(abs(F(0))));
    PUT64(int64_t(F(0) * 1099511627776.0)) put(float(bool(I(0) & 1))); put(int(int8_t(F(0))));
}
//// halves
void main() {
    float16_t a = float16_t(F(0)), b = float16_t(F(1));
    put(float(a + b)); put(float(a * b)); put(a < b); put(uint(float16BitsToUint16(a))); put(int(a));
}
//// doubles
void main() {
    double x = double(I(0)) * 0.5lf + double(F(0));
    PUT64(doubleBitsToUint64(x + 0.03125lf)) PUT_EACH(unpackDouble2x32(abs(x))) put(float(x)); put(int(x / 4.0lf));
}
//// packing
void main() {
    vec4 v = V4(0) / 7.0 + 0.001;
    put(packUnorm4x8(v)); put(packSnorm4x8(v)); put(packUnorm2x16(V2(0) / 8.0)); put(packSnorm2x16(V2(0)));
    put(packHalf2x16(V2(2))); PUT_EACH(unpackHalf2x16(U(0) & 0xbbffbbffu | 0x04000400u))
}
//// approximate_unpacking
void main() { PUT_EACH(unpackUnorm4x8(U(0))) PUT_EACH(unpackSnorm4x8(U(0))) PUT_EACH(unpackUnorm2x16(U(0))) PUT_EACH(unpackSnorm2x16(U(0))) }
//// approximate_trigonometry
void main() {
    float x = F(0) / 8.0;
    put(sin(F(0))); put(cos(F(0))); put(tan(x)); put(asin(x)); put(acos(x)); put(atan(F(0)));
    put(atan(F(0) + 0.01, F(1))); put(radians(F(0))); put(degrees(F(0)));
}
//// approximate_exponentials
void main() {
    float x = F(0), p = abs(x) + 0.5;
    put(exp(x)); put(exp2(x)); put(log(p)); put(log2(p)); put(pow(p, F(1))); put(sqrt(p)); put(inversesqrt(p));
    put(sinh(x)); put(cosh(x)); put(tanh(x)); put(asinh(x)); put(acosh(p + 1.0)); put(atanh(x / 9.0));
}
//// approximate_geometry
void main() {
    vec3 n = normalize(V3(0) + 0.01), v = normalize(V3(3) + 0.01);
    put(length(V4(0))); put(distance(V2(0), V2(2))); PUT_EACH(reflect(v, n)) PUT_EACH(refract(v, n, 1.2))
    PUT_EACH(faceforward(n, V3(6), V3(9)))
}
//// approximate_inverses
void main() {
    mat3 m = inverse(mat3(V3(0), V3(3), V3(6)) + mat3(30.0)) * 30.0;
    mat4 n = inverse(mat4(V4(0), V4(4), V4(8), V4(12)) + mat4(40.0)) * 40.0;
    PUT_EACH(m[0]) PUT_EACH(m[2]) PUT_EACH(n[1]) PUT_EACH(n[3]) PUT_EACH(inverse(mat2(20.0, F(0), F(1), 20.0))[1])
}
