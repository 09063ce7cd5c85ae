# What an algebraic simplifier matches among elementwise operators. Each line is a graph on which
# some rule of real numbers, or of unbounded integers, would give another result.
cases:
  - name: exponentials
    sketch:
      <<: &floats
        dtype: f32
        shape: [4, 64]
        functions: &functions
          sqrt(v): "{v ** 0.5, reciprocal(rsqrt(v))}"
          root(v): v ** 0.5
          relu(v): clamp(v, 0, inf)
          remainder(v, n): v - v // n * n
          unsigned(v, n): logical_right_shift(v, n)
          widened(v): cast(v, i32)
          number(c): cast(cast(c, i8), f32)
      formulas: |
        exp(x) / exp(y)
        x / {exp(y), rsqrt(y), abs(y) ** z, sqrt(abs(y))}
        log(exp(x) * {y, 2, exp(y)})
        log({x * y, x * 4, x / y, abs(x) ** y, abs(x), rsqrt(x), x * x * x})
        log(x) - log(y)
        exp({log(x) * y, log(x) * 2, log(x) + log(y), x + y, x - y, -log(x)})
        exp(x) ** {y, 2}
        log({x + 1, 1 + x, x + 2, 1 - x, exp(x) + exp(y), exp(x) - 1, sigmoid(-x)})
        exp(x) - {1, 2}
        1 - {exp(x), sigmoid(x), erf(x), tanh(x) * tanh(x)}
        exp(x) / (exp(x) + {1, exp(y)})
        (exp(x) - exp(-x)) / (exp(x) + exp(-x))
        sin(x) * sin(x) + cos({x, y}) * cos(x)
        sin(x) / cos({x, y})
        log(x) / log({2, 10})

  - name: powers_and_roots
    sketch:
      <<: *floats
      formulas: |
        sqrt({x * x, abs(x * x), abs(x) ** 2, x * x + y * y, abs(x)})
        r = sqrt(abs(x)); {r * r, abs(x) / r, reciprocal(r), r * root(abs(y))}
        r = reciprocal(rsqrt(x)); {r * r, r * reciprocal(rsqrt(y))}
        {rsqrt, log}(x * x)
        r = rsqrt(x); {r * r, r * rsqrt(y)}
        rsqrt({abs(x) ** -2, reciprocal(x * x), x * 4, x * -4, x / y})
        abs(x) ** {2, 3, 2.5, 1.5, 0.25}
        a = abs(x); {a ** 2 * a, a ** 2 * a ** 3, a ** y * a ** z, (a ** y) ** z, (a * a) ** y}
        {2, 10, 1, 0.5} ** x
        abs(x) ** const(1, 64, values=2, last=3)
        abs(x[:1]) ** const(values={1, 2})
        x * x * {x, y}
        abs({x * x, x * y, exp(x), relu(x), rsqrt(x), log(x), maximum(x, y), minimum(x, 1), maximum(x, -1)})
        abs({clamp(x, -1, 6), abs(x) - abs(y), abs(x) * -2, abs(x) + -1, abs(x) * y, -abs(x), select(z > 0, abs(x), y)})

  # Without zeros, since a computed base that may round to below zero leaves all of a POW unchecked.
  - name: powers_of_results
    sketch:
      <<: *floats
      shape: [4, 8]
      data: random
      formulas: |
        {x * x, x * x + y * y, x * x * 4, x * x * (y * y), abs(x) ** 2, abs(x * y), exp(x)} ** {0.5, 1.5}
        {abs(x), x * x} ** {-1, -2, -0.5, y}
        {(abs(x) ** y) ** 0.5, rsqrt(abs(x) ** -2), abs(x) ** (y * 2), root(x * x) * root(y * y)}

  - name: quotients
    sketch:
      <<: *floats
      formulas: |
        x / y * {y, z}
        x * y / {x, y}
        x / y / z
        x / (y / z)
        {1, 2, const(1, 64, values=1, last=2), const(values=1)} / x * y
        y * (const(values=1) / x[:1])
        x / {3, 0, 1.0e+38, const(1, 64)}
        x * 3 / {3, 7}
        3 / (x * 2)
        3 / x * 2
        x / z + y / z
        z / x + z / y
        x / (y + 1.0e-8)
        x - floor(x / {y, 3}) * 3
        floor(x / y)
        {x / 2, x / -2, 2 / x, x / y} > 1
        reciprocal(x) > reciprocal(y)

  - name: signs_and_sums
    sketch:
      <<: *floats
      formulas: |
        {add, sub, mul, maximum, minimum, greater, greater_equal}(-x, -y)
        -{x - y, x + y, x * y, x * 2, x + 2, 2 - x, maximum(x, y), relu(x), floor(-x)}
        {add, sub, mul, maximum, greater}(-x, 2)
        {2, 0, -0.0} - -x
        0 - {x - y, 0 - x}
        x + y * {-1, 1, 0}
        x * -1 * -1
        {x + x + x, x + x + y, x + y + x, x * 2 + x, x * 2 - x, x - x * 2, x * y + x, x * 2 + x * 3}
        x * 2 + y * {2, 3, -2}
        {add, sub}(x + 2, y + 3)
        {add, sub}(2 - x, {y, 3 - y})
        y - {x + 2, x - 2, 2 - x, x * 2}
        (x + y) - {x + z, z + x, x - y}
        (x + {2, y}) * (x - {2, y})
        (x - y) * {x - y, y - x, x - z}
        x + (y - x) * {z, 0, 1}
        x * z + y * (1 - z)
        ({x * 2 + 3, 3 - x * 2, (x + 3) * 2} * -4) + 5
        (x + 12582912) - 12582912
        {x + 0, x - 0, x * 1, maximum(x, -inf)} * y
        {x * 0, x - x} + y
        reciprocal({x + 0, 0 - x, x * 0, x - x, abs(-x), x * -1, ceil(x), relu(x) + 1})

  - name: constants_in_a_row
    sketch:
      <<: *floats
      shape: [4, 4]
      data: random
      vary: [readers]
      formulas: |
        (x * const(1, 4) + const(1, 4)) * const(4, 1)
        (x + const(1, 4)) * const(1, 4) - const(1, 4)
        (x - const(1, 4)) / const(1, 4)
        relu(x * const(1, 4) + const(1, 4))
        (x[:, :1] * const(1, 4)) + const(1, 4)
        (x * y) * const(1, 4) + z
        c = const(1, 4); (x * c + c) * c

  - name: rounding
    sketch:
      <<: *floats
      formulas: |
        cast({floor, ceil}(x + {0.5, -0.5}), i32)
        {floor, ceil}({floor(x) + 0.5, floor(x) * 0.5, floor(x) + floor(y), ceil(x) - y, x * 2, x + 1, x - 0.5})
        {floor(x) + 1, x - floor(x), ceil(x) - floor(x)}
        select(x > 0, floor(x), ceil({x, y}))
        select(x >= 0, floor(x + 0.5), ceil(x - 0.5))
        {greater, greater_equal, equal}({floor, ceil}(x), {2, 2.5})
        cast({floor(x), ceil(x), x + 0.5, floor(x * 2 + 0.5), relu(x), floor(x) * 0.5}, {i8, i32})
        floor(clamp(x, -1.5, 2.5))
        clamp(floor(x), -1.5, 2.5)

  - name: extrema
    sketch:
      <<: *floats
      formulas: |
        f = {add, sub, mul}; {maximum, minimum}(f(x, z), f(y, z))
        {maximum, minimum}(x * {2, -2}, y * -2)
        {maximum, minimum}(x + 2, {x, x + 3, y + 2})
        maximum(x, y) + minimum(x, {y, z})
        maximum(minimum(x, y), {minimum(x, z), z, 0})
        minimum(maximum(x, y), z)
        minimum(maximum(x, {0, const(1, 64, values=0, last=1), const(1, 64)}), {6, const(1, 64, values=6, last=1)})
        maximum(minimum(x, {1, 6}), {-1, 0})
        maximum(x[:1], const(values=0))
        maximum(x * {-2, 2}, 1) * {-2, 0.5}
        relu(x) - relu({-x, x - 6, y})
        relu({relu(x) + relu(y), relu(x) - 1, relu(x) * -2, relu(x) * y, -relu(x), x - y, y - x, x * y, 2 - x})
        clamp({x + y, x * y, x - y}, {0, -1}, 1)
        clamp(clamp(x + y, -1, 1) + 2, 0, 2)
        clamp(clamp(clamp(x, -4, 4), 1, 7), -3, {2, 0})
        v = input({f32, f16, bf16}); {clamp(relu(v), -1, 1), clamp(relu(v), 1, inf), relu(clamp(v, -3, -1)), relu(clamp(v, -inf, 2))}
        t = clamp(x, 0, 6); clamp(t, {1, -1}, 3), t + y
        {greater, greater_equal}({maximum, minimum}(x, y), {x, 0})
        f = {exp, reciprocal, abs}; maximum(f(x), f(y))

  - name: float_comparisons
    sketch:
      <<: *floats
      shape: [33, 33]
      data: edges
      formulas: |
        c = {greater, greater_equal, equal}(x, y); {select(~c, x, y), select(~c, y, x), c ^ True, c & ~c, select(c, False, True, bool)}
        c = x > y; {c | (x == y), c | ~(x >= y), c ^ (y >= x), ~c & ~(y > x), c & (y > z), (x >= y) & (y >= x)}
        d = x - y; select(x > y, d, {y - x, 0, -d})
        s = x + y; {s > x, s >= y, s == x, s > x + z}
        {greater, equal}(x * y, 0)

  - name: selections_by_sign
    sketch:
      <<: *floats
      vary: [orders]
      formulas: |
        select(x > 0, x, {0, -x, x * 0.25, y})
        select(x < 0, {0, -x, x * 0.25}, x)
        select(x <= 0, -x, x)
        select(x == 0, {0, 1}, x)
        select(x == x, x, 0)
        select(x != x, y, maximum(x, y))

  - name: selections
    sketch:
      <<: *floats
      inputs: &conditions {c: {dtype: bool}, d: {dtype: bool}}
      formulas: |
        select({greater, greater_equal}(x, 2), x, {2, 3, 0})
        select({greater, greater_equal}(2, x), x, {2, 3})
        select(x > 6, 6, select(x < {0, 7}, 0, x))
        select(x > 0, 1, select(x < 0, -1, {0, x}))
        select(x == {0, 2, y}, x * y, y)
        select(x == 0, 0, {y / x, x * log(x)})
        select(abs(x) > 1, x, 0)
        select(x == {inf, -inf}, 0, x)
        {x != x, abs(x) == inf, abs(x) < inf, x - x == 0, x * 0 == 0, x + 1 > x, abs(x) >= x}
        {x <= inf, x >= -inf, x > nan, x != nan, x <= 3.4028235e+38}
        (x > 2) & {x > 3, x < 3, x < 1, y > 2}
        (x > 2) | {x <= 2, x < 3, x > 3}
        {add, mul, greater}(select(c, {x, 2}, 0), {y, 3})
        select(c, 0, x) / y
        3 - select(c, 1, 2)
        select(c, x, y) - select({c, d, ~c}, z, x)
        select(c, {x + y, x - y, y - x, x * y}, x)
        select(c, x - z, {y - z, z - y, x - y, x + z})
        select(c, clamp(x, 0, 6), clamp(y, {0, 1}, 3))
        select(c, {-x, abs(x)}, {-y, exp(y)})
        select({c & d, c | d, c ^ d, c & ~d}, x, y)
        select(c, select({d, ~c}, x, y), {x, y})
        select(c, y, select({c, ~c, d}, x, y))
        n = ~c; select(n, x, y), {select(n, y, z), n & d, cast(n, i8)}
        select(c, {0, 1, -1, -0.0}, {0, 2})
        select(c, x, {0, 1, -inf}) + y
        x * {number(x > 0), number(y > 0), 1 - number(c), select(c, 1, 0)}
        number(c) * x + (1 - number(c)) * y
        number(x > 0) - number(x < 0)
        select(const(bool, 1, 64, values={0, 1}, last={0, 1}), x[:1], y)
        select(const(bool), {x, 2}, {0, const()})
        select(c[:1], x, {x, x[:1]})
        select(c, x[:1], x[:1]) + 1

  - name: truth_values
    sketch:
      dtype: bool
      shape: [4, 16]
      formulas: |
        inner = {logical_and, logical_or, logical_xor}; outer = {logical_and, logical_or, logical_xor}; outer(inner(x, y), inner(x, z))
        {logical_and, logical_or}({logical_and, logical_or}(x, y), ~x)
        ~{logical_and, logical_or, logical_xor}({x, ~x}, ~y)
        (x | y) & ~(x & y)
        (x & y) | (~x & z)
        {logical_and, logical_or, logical_xor}(x[:1], const(values={0, 1}))
        select(x, {x, ~x, y}, {x, ~y})
        {greater, equal}(cast(x, i32), {cast(y, i32), 1, 0, 2, -1})
        {add, mul, sub}(cast(x, i32), cast(y, i32))
        cast({cast(x, i32) + cast(y, i32), cast(x, i32) - 1, ~cast(x, i32), -cast(x, i32), cast(x, i32) << 8, cast(x, i32) ^ 1}, bool)
        {reduce_sum(cast(x, i32), 1), reduce_max(cast(x, i8), 1), argmax(cast(x, i8), 1)}
        cast(reduce_sum(cast(x, i32), 0), bool)
        ~{reduce_all, reduce_any}({~x, x & y}, 0)
        {reduce_all, reduce_any}({x | y, x & y[:1], pad(x, [1, 0, 0, 0], 0), pad(x, [1, 0, 0, 0], 1)}, 0)

  - name: integer_division
    sketch:
      <<: &integers
        dtype: i32
        shape: [4, 64]
        functions: *functions
        inputs: {x: {range: [-40, 40]}, y: {range: [-9, 9]}, z: {range: [1, 9]}, c: {dtype: bool}}
      formulas: |
        (x * {8, 4, 2, -4, 6}) // {4, -4}
        (x // 4) * {2, 4, 8}
        x // {2, -2} // {3, -3}
        (x + {4, 3, 8, -4, 1}) // 4
        {add, sub}(x * {4, 8, 6}, y) // 4
        remainder(x, {8, -8, 7})
        (x * 4 + {1, 3, -1, 5}) // 4
        (x * 2 + 1) // {4, 8}
        (x // 2 + {1, -3, y}) // 4
        {x * z, x * z + y, x + z, x + z - 1, x - z, -x} // z
        x // {z * 2, -z, 1 << z}
        x // z * {z, y}
        (x * 4) // (z * 4)
        {-x, abs(x), x - y, maximum(x, -1), minimum(x, 9), x & -8, x * y, select(c, z, x)} // 4
        -(x // {4, -4})
        {sub, maximum}(x // 4, {(x + 1) // 4, y // 4})
        minimum(x // -4, y // -4)
        remainder({x * 4 + 1, x * 8 + y, x + 4, x - 1, x * 4, abs(x), -x, remainder(x, 8), remainder(x, 6)}, 4)
        {greater_equal, equal}(remainder(x, 2), {0, 1})
        remainder(x, {z, 8}) // 2
        remainder(x, 8) + {x // 8 * 8, x // 4 * 8}
        remainder(x // 2, 4) * 2 + remainder(x, 2)
        r = remainder(x, {4, -4}); select(r < 0, r + 4, r)
        q = x // {z, -4}; select(x < 0, q - 1, q)
        {greater, greater_equal, equal}(x // {4, -4}, {0, -1, 2})
        {greater, greater_equal}({0, 2}, x // 4)
        minimum((x + 3) // 4 * 4, maximum(x, 4))
        {12, 0, 1, -1} // z * 2
        cast(cast(x, f32) / cast(z, f32), i32)
        cast(floor(cast(x, f32) * 0.25), i32)

  - name: integer_sums
    sketch:
      <<: *integers
      formulas: |
        {add, sub}(x, y) - {x + z, z - y, y - x}
        x - {x + y, y - x, x - y, y - z, -y, ~y}
        {add, sub}({3 - x, -x, ~x}, 1)
        5 - {3 - x, x - 3, x + 3, -x, ~x, x * 3}
        {-(x - y), -(x + 3), -(x * 3), ~(x + 3), ~(x - y), ~-x, -~x, ~x + x}
        {x * 3 + x, x * 3 - x * 5, (x + 3) * 5 - 2, x * y + x, x + y * -1, x * -1 + y * -1, -x * -y}
        {greater, greater_equal, equal}({x * 4, x * -4, 3 - x, -x, abs(x), x >> 1, x & 6}, 6)
        {greater, greater_equal}(-6, {x * 4, x * -4, x + 3, 3 - x, maximum(x, 6), minimum(x, 6)})
        f = {add, sub, mul}; {greater, equal}(f(x, y), f(z, y))
        {greater, greater_equal}(x * {2, -2}, y * -2)
        {x + 1 > y, x - 1 >= y, x - y > 0, x - y >= 1, y - x > y, -x > -y, ~x > ~y, x * y > 0, x * y == 0}
        f = {maximum, minimum}; {f(x * -2, y * -2), f(3 - x, 4), f(-x, -y), f(~x, ~y), f(x * -2, 4)}
        {maximum, minimum}(x, {-x, x + 1, x * 2, x // 2, abs(x)})
        {maximum, minimum}(x, y) - {x, minimum(x, y), 3}
        minimum(maximum(x + 3, 0), 6) - 3
        select(x > {0, -2, 1}, x, {0, -x})
        select(x > 4, {x, 5}, {5, 3})
        select(x == {y, 3}, {y, 3}, x + 1)
        select(c, {1, -1, 0, 5}, {0, 4}) + x
        (x > 2) & (x < {4, 3, 9})
        {(x == 2) | (x == 3), (x != 2) & (x != 4), (x >= 0) & (y >= 0), (x == 0) & (y == 0), (x < 2) | (x > 2), ~(x > y), ~(x >= y)}

  # Products and left shifts wrap, so that a rule which holds without overflow fails.
  - name: wrapping
    sketch:
      <<: *integers
      inputs: {}
      formulas: |
        {x * 4, x << 2} // 4
        {x * 4, x * 65536, x * 3} >> 2
        {greater, equal}({x * 4, x << 2, x * 3}, {0, y * 4})
        {maximum, minimum}(x * 4, y * 4)
        {abs(x >> 1) * 8, (x & 65535) * (y & 65535), (x & 255) << 24, unsigned(x, 1) * 2} >= 0
        x * 65536 * {65536, 32768}
        {greater, greater_equal, maximum, minimum}(x, {2147483647, -2147483648})
        {greater, greater_equal}({2147483647, -2147483648}, x)
        (x >> 1) // {-2147483648, 2147483647, 1073741824, -1}
        (x >> 1) + (y >> 1)
        (x & y) + ((x ^ y) >> 1)
        {(x >> 2) + 1 > 2147483647, (x >> 2) - 5 < -2147483645, (x >> 2) + 5 > -2147483645}
        mul(mul(x >> 8, {2, 1, 256}, 1), 4, {0, 2})
        mul(x >> 16, y >> 16, {1, 8}) + {1, z >> 4}

  - name: bits
    sketch:
      <<: *integers
      dtype: [i32, i8]
      inputs: {z: {range: [0, 7]}}
      formulas: |
        {logical_left_shift, unsigned, arithmetic_right_shift}({x & 60, x | -9, ~x}, 2)
        {bitwise_and, bitwise_or}({x << 2, unsigned(x, 2), x >> 2, x >> 28}, {15, -4, 1073741823})
        {unsigned, arithmetic_right_shift}(x << {z, 24, 31}, {z, 24})
        {unsigned(x, z), x >> z, x >> 4} << {z, 4}
        f = {logical_left_shift, unsigned, arithmetic_right_shift}; {f(f(x, z), z), f(x, z) ^ f(y, z), f(-1, z), f(4, y & 31)}
        unsigned({x >> 3, x >> 31}, 31)
        {x >> 31, unsigned(x, 31), x & 1, x & -2147483648} == {0, 1}
        (x << {8, z}) | {unsigned(x, 24), x >> 24, unsigned(y, 24), unsigned(x, 20), unsigned(x, 7 - z)}
        (x ^ (x >> 31)) & y
        s = x >> 31; ((x >> 1) ^ s) - s
        ((x >> 2) + 2) >> {2, 1}
        arithmetic_right_shift({x << 2, x & -4, (x >> 2) + 1}, {2, 3}, True)
        inner = {bitwise_and, bitwise_or, bitwise_xor}; outer = {bitwise_and, bitwise_or, bitwise_xor}; outer(inner(x, y), x & ~y)
        ~{x & ~y, ~x | ~y, x ^ ~y, x ^ 5, ~x >> 2, unsigned(~x, 2), ~x << 2}
        (x & 12) | {x & 10, y & 10, y & -13}
        {(x & 12) + (y & 10), (x | 12) & 10, (x ^ 12) & 10, (x & 15) - 16, ((x & 255) ^ 128) - 128, x & (x >> 1) - 1, (x >> 1) & -(x >> 1)}
        (x & {8, 12}) == {8, 0}
        {clz(x) >> 5, clz(x) == 32, clz(x) < 32, 31 - clz(x), clz(x | 1), clz(unsigned(x, 4)), clz(x << 4)}

  # An operator between casts may work in the other type only if nothing wraps, rounds or saturates.
  - name: narrow_and_wide
    sketch:
      <<: *integers
      dtype: i8
      inputs: {z: {dtype: i32, range: [0, 31]}, w: {dtype: i32}, v: {dtype: i32}, c: {dtype: bool}}
      formulas: |
        a = widened(x); b = widened(y); cast({a + b, a * b, (a + b) >> 1, (a + b + 1) >> 1, abs(a - b), a // (b | 1)}, i8)
        a = widened(x); cast({a >> z, a << z, unsigned(a, z), unsigned(a, 2), a >> 9, a << 9, -a // 2, a // -1, abs(a), clz(a), maximum(a, 200), minimum(a + 100, 127)}, i8)
        a = widened(x) & 255; {a > widened(y) & 255, a > 127, a >> 4, a // 3, a * (widened(y) & 255), cast(a, f32), a - 128}
        {greater, equal}(widened(x) + {1, widened(y)}, {128, widened(y)})
        a = widened(x); {-a, abs(a), a * a, a - widened(y), a << 24, a ^ 128, a | 256} > 127
        widened(x) > widened(cast(w, i16))
        cast({w >> 4, unsigned(w, 28), w >> 24, w // 4, w & 255, w & 511, maximum(w, v), minimum(w, 127), w << 9, abs(w >> 1)}, i8)
        cast(minimum(maximum(w, {-128, 0, -200}), {127, 255}), i8)
        widened(cast({w >> 24, w >> 23, unsigned(w, 24), w & 255, w & 127}, i8))
        {greater, equal}(widened(cast(w, i8)), {w, 0})
        {add, mul, maximum}(widened(cast(w, i8)), widened(cast(v, i8)))
        cast({cast(w, i16), cast(w, i8), w * 256, w << 8, w & 256, w * v, w | v, w & v}, bool)
        widened({x & y, x | -16, ~x, x << 2, unsigned(x, 2), x >> 2, -x, clamp(x, -5, 5)}) + 1
        cast(select(c, widened(x), {300, w, widened(y)}), i8)
        select(c, widened(x), {300, widened(cast(w, i16))})
        x * y + widened(x)
        {bitwise_or, bitwise_xor}(widened(x), {widened(y), widened(y) & 255, widened(input(i16))})
        cast({unsigned, arithmetic_right_shift}((widened(x) & 255) * (widened(y) & 255), {8, 7}), i8)
        {cast(x * y, i8), (x * y) >> 7, cast(x * 100, i16)}
        cast({reduce_sum, reduce_max}(widened(x), 1), {i8, i16})
        {reduce_max, argmax}(cast(w, i8), 1)
        widened(cast(cast(w, {i16, f16, f32}), i8))
        cast(cast(cast(x, {i16, f16}), f32), {i8, f16})

  - name: floats_and_integers
    sketch:
      <<: *floats
      inputs: {i: {dtype: i32}, j: {dtype: i32}, b: {dtype: i8}, h: {dtype: f16}, g: {dtype: f16}}
      formulas: |
        {greater, greater_equal, equal}(cast({i, b}, f32), {2.5, -2.5, 0, 200})
        {greater, equal}(cast(i, f32), cast({j, i ^ 1}, f32))
        {greater, greater_equal, equal}(cast(x, i32), {0, 2, 127})
        cast({add, mul, maximum}(cast(i, f32), {cast(j, f32), 1, 0.5}), i32)
        cast({add, mul}(cast(b, f32), {2, 0.5, cast(b, f32)}), i8)
        cast({add, mul, intdiv}(cast(x, i8) * 1, 3), f32)
        {floor, abs, negate}(cast(i, f32) * 0.5)
        cast({-x, abs(x), x * -1, maximum(x, 0.75), x + 1}, {i8, i16})
        a = cast(h, f32); cast({a * 1000 * 0.001, a * a * 0.001, a + 0.0001 - a, a * 1.0e+6, (a + cast(g, f32)) * 0.5, a * 1.0e-9 * 1.0e+9, rsqrt(a * a + 1.0e-9), exp(a) * 1.0e-6}, f16)
        {add, mul, greater}(cast(h, f32), {x, 1.0e-9})
        cast(cast(x, {f16, bf16}) * 2, f32) + y
        cast(cast(cast(x, {f16, i8, bf16}), f32), {i16, bf16})
        n = cast(x, {f16, i32}); cast(n, f32), {n, n + n}
        cast(x, {f16, i8}), cast(x, {bf16, i32})
        cast(clamp(x, {-448, -500, 0}, {448, 6}), fp8e4m3)
        cast(clamp(x, -65504, 65504), f16)

  # Constants that a folder must take through several operators, in each one's own type.
  - name: folded_chains
    sketch:
      <<: *integers
      shape: [2, 4]
      inputs: {x: {range: [-40, 40]}, f: {dtype: f32}, k: {const: true}, b: {dtype: i8, const: true}, r: {dtype: f32, const: true}}
      formulas: |
        {widened(cast(k, i8)), widened(cast(r * 100, i8)), widened(b << 4), widened(unsigned(b, 2)), widened(-b), widened(cast(k, bool))} + x
        {k * 65536 // 65536, (k >> 1) // -3, b * b, mul(k >> 8, 77, 3), clz(k), remainder(k >> 1, 7)} ^ x
        {cast(cast(r, i32), f32), cast(b, f32) * 0.5 - 3, r / const(f32), r * 0, floor(r), maximum(r, nan), r + const(f32, 2, 1)} * f
        {greater, greater_equal, equal}(const(f32, values={nan, -0.0}), const(f32, values={nan, 0}))
        {maximum, minimum}(const(f32, values={nan, 1}), const(f32, values={nan, 1}), {PROPAGATE, IGNORE})
        {sub, greater, maximum}(const(2, 1, range=[-9, 9]), const(1, 4, range=[-9, 9]))
        select(const(bool, 2, 1), const(1, 4), {k, 3})
        {exp, log, rsqrt, reciprocal, sigmoid, tanh, erf, floor, ceil, abs, negate}(const(f32, 96))
        {logical_left_shift, unsigned, arithmetic_right_shift}(const(i8, values={-100, 100}), {7, 1})
        const(values={-7, 7, -2147483648}) // {2, -2}
        arithmetic_right_shift(const(values={-6, 6}), 2, True)
        cast(const(f32, values={0.5, 1.5, -2.5, -3.0e+9, inf}), {i8, i32})
        {transpose(k, [1, 0])[1:3], reshape(k[:, 1:3], [4]), tile(reverse(k, 1), [2, 2]), pad(k[1:], [1, 0, 2, 1], 7), concat(k, k[:, :1], axis=1)}
        {reduce_sum, reduce_max, reduce_min}(pad(const(values=-3), [0, 0, 1, 1], {0, -3}), 1)
        concat(const(values=1), const(values={1, 2}), x, const(values=3), axis={0, 1})

  # The operand that a rule drops is the one that gave the result its shape.
  - name: shape_of_a_dropped_operand
    sketch:
      dtype: [f32, i32]
      shape: [1, 4]
      data: random
      vary: [types]
      inputs: {x: {range: [-9, 9]}, y: {shape: [4, 4], range: [1, 9]}, z: {shape: [4, 1], range: [1, 9]}}
      formulas: |
        {x + y - y, y - (y - x), y * 0 + x, y - y + x, select(y == y, x, 0), maximum(minimum(x, y), x), -y + x}
        {add, sub, mul, greater}(x, const(4, 4, values={-1, -2}))
        {add, mul}({add, mul}(x, const(4, 1, values=2)), const(1, 4, range=[1, 9]))
        {x * z + y * z, x * y + x * z, (x + z) * y, select(z > 4, x, 0) * y}

  # A few small graphs for the quick check.
  - name: commonest
    markers: smoke
    sketch:
      dtype: i32
      shape: [4, 64]
      formulas: |
        x // 4 * 4
        select(x > y, {x, y}, 0)
