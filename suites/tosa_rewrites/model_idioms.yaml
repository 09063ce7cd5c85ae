# The functions that front ends decompose and that compilers recognise again, to call one fused
# kernel. The harness derives each one's near misses, on which a pattern must hold back.
cases:
  - name: activation
    matrix:
      formulas:
        gelu: x * 0.5 * (erf(x * 0.70710678) + 1)
        swish: x * sigmoid(x * 1.702)
        swish_by_division: x / (exp(-x) + 1)
        hard_swish: x * (clamp(x + 3, 0, 6) * 0.16666667)
        hard_sigmoid: minimum(maximum(x * 0.2 + 0.5, 0), 1)
        leaky: maximum(x, x * 0.25)
        leaky_by_parts: relu(x) + minimum(x, 0) * 0.25
        leaky_by_selection: select(x > 0, x, x * const(1, 8))
        elu: select(x > 0, x, (exp(x) - 1) * 1.5)
        softplus: select(x > 2, x, log(exp(x) + 1))
        biased_and_gated: t = x + const(1, 8); t * sigmoid(t) * y
    sketch:
      <<: &idiom
        dtype: [f32, f16]
        shape: [8, 8]
        data: random
        vary: [types, constants, broadcasts, orders, sharing, attributes, readers]
        functions: &functions
          relu(v): clamp(v, 0, inf)
          mean(v, axis): reduce_sum(v, axis) * 0.25
          centred(v, axis): v - mean(v, axis)
          normalised(v, axis): d = centred(v, axis); d * rsqrt(mean(d * d, axis) + 0.125)
          rms_normalised(v, axis): v * rsqrt(mean(v * v, axis) + 0.125)
          softmax(v, axis): e = exp(v - reduce_max(v, axis)); e / reduce_sum(e, axis)
          turned(v): transpose(v, [0, 2, 1])
          gelu(v): v * 0.5 * (erf(v * 0.70710678) + 1)
          quantised(v, scale, zero): cast(v * scale + zero, i8)
          restored(v, scale, zero): (cast(v, f32) - zero) * scale
          real(v, scale): cast(v, f32) * scale
          whole(v, scale): cast(v * scale, i8)
      inputs: {x: {range: [-6, 6]}}

  - name: other_activations
    sketch:
      <<: *idiom
      vary: []
      formulas: |
        {x, y} * 0.5 * (tanh((x + x * x * x * {0.044715, 0.1}) * 0.79788456) + 1)
        a = abs(x); a * 0.5 * (tanh((a + a ** {3, 2} * 0.044715) * 0.79788456) + 1)
        {x * (erf(x / 1.4142135) + 1) * 0.5, y * (erf(x * 0.70710678) + 1) * 0.5, x * (erf(x * 0.7) + 1) * 0.5, x * (erf(x * 0.70710678) + 1) * 0.51}
        {x * clamp(x + 3, 0, 6) * 0.16666667, y * clamp(x + 3, 0, 6) * 0.16666667, x * clamp(x + 2, 0, 6) * 0.16666667, x * clamp(x + 3, 0, 5) * 0.16666667, x * clamp(x + 3, 0, 6) * 0.167}
        {x, y} * minimum(relu(x + 3), {6, 5}) * 0.16666667
        {maximum, minimum}(x, x * {const(1, 8, values=0.25, last=2), const(8, 1)})
        relu(x) - relu(-{x, y}) * {const(1, 8), const(8, 1)}
        {x / (abs(x) + 1), y / (abs(x) + 2), sigmoid(x * 2) * 2 - 1, tanh(x * 0.25) * 3, reciprocal(exp(x) + 1), reciprocal(exp(-x) + 1.5), y * sigmoid(x)}
        select({greater, greater_equal}(x, {0, 1}), x, x * {1.5, const(8, 1)})
        log(exp(x * 20) + 1)
        x * tanh(log(exp({x, y}) + 1))
        gelu(x + {const(1, 8), const(8, 1), y})
        gelu(x[:, :1] + const(1, 8))
        gelu(x[:, :4]) * x[:, 4:], gelu(y[:, 4:]) * y[:, :4]
        a = x[:, {0, 4}:][:, :4]; a * sigmoid(a) * x[:, 2:6]
        x[:4] * sigmoid(x[4:]), y[:, 4:] * sigmoid(y[:, :4])

  - name: norm
    matrix:
      formulas:
        layer: normalised(x, 2) * const(1, 1, 4) + const(1, 1, 4)
        root_mean_square: rms_normalised(x, 2) * const(1, 1, 4)
        softmax: softmax(x * 0.5, 2)
        log_softmax: s = x - reduce_max(x, 2); s - log(reduce_sum(exp(s), 2))
        log_sum_exp: m = reduce_max(x, 2); log(reduce_sum(exp(x - m), 2)) + m
        unit_length: x * rsqrt(maximum(reduce_sum(x * x, 2), 8))
    sketch:
      <<: *idiom
      shape: [2, 4, 4]
      vary: [types, broadcasts, sharing, attributes, readers, outputs]

  # The same functions as other front ends spell them, and with what stands round them.
  - name: other_norm
    matrix:
      formulas:
        spelling: |
          d = centred(x, 2); d / {mean(d * d, 2) ** 0.5 + 0.125, (mean(d * d, 2) + 0.125) ** 0.5, reciprocal(rsqrt(mean(d * d, 2) + 0.125))}
          d = centred(x, 2); d * rsqrt({mean(d * d, 2), mean(x * x, 2) + 0.125, maximum(mean(d * d, 2), 4), mean(d * d, 2) + const(1, 4, 1, range=[1, 2]), reduce_sum(d * d, 2) + 0.125})
          m = mean(x, 2); (x - m) * rsqrt(mean(x * x, 2) - m * m + 0.125)
          d = mean(x, 2) - x; d * rsqrt(mean(d * d, 2) + 0.125)
          d = x - reduce_sum(x, 2) * 0.2; d * rsqrt(mean(d * d, 2) + 0.125)
          d = centred(x, 2); s = rsqrt(mean(d * d, 2) + 0.125) * const(1, 1, 4); x * s + (const(1, 1, 4) - mean(x, 2) * s)
          a = abs(x); a * rsqrt(mean(a ** {2, 3, 2.5}, 2) + 0.125) * const(1, 1, 4)
          x / {(mean(x * x, 2) + 0.125) ** 0.5, mean(x * x, 2) ** 0.5 + 0.125, maximum(reduce_sum(x * x, 2) ** 0.5, 4), reduce_sum(abs(x), 2)}
          x * rsqrt({mean(x * x, 2) + const(1, 4, 1, range=[1, 2]), mean(x * x, 2), mean(mean(x * x, 2), 1) + 0.125})
          reduce_sum(abs(x) ** {2, 3}, {1, 2}) ** {0.5, 0.25}
        surroundings: |
          {normalised, rms_normalised}(x + {y, y[:1], y[:, :1], y + const(1, 1, 4)}, 2) * const(1, 1, 4)
          s = x + y; {normalised, rms_normalised}(s, 2) * const(1, 1, 4) + const(1, 1, 4), s + z
          rms_normalised(x, 2) * {y, const(1, 1, 4) + 1, 2}
          normalised(x, 2) * {y + 1, 2} + {z, const(1, 4, 1)}
          const(1, 1, 4) - normalised(x, 2) * const(1, 1, 4)
          {normalised, rms_normalised}(x[:1], 2) * const(2, 1, 4)
          v = x[:, :, :1]; v * rsqrt(reduce_sum(v * v, 2) * 1 + 0.125) * const(1, 1, 4)
          v = x[:, :, :1]; d = v - reduce_sum(v, 2) * 1; d * rsqrt(reduce_sum(d * d, 2) * 1 + 0.125) * const(1, 1, 4)
          (normalised(x, 2) * const(1, 1, 4) + const(1, 1, 4)) @ const(2, 4, 4)
          normalised(input(f16) + input(f16) + const(f16, 1, 1, 4), 2) * const(f16, 1, 1, 4) + const(f16, 1, 1, 4)
          normalised({x + const(1, 1, 4) + y, y + (x @ const() + const(1, 1, 4)), cast(input(f16), f32) + const(1, 1, 4) + y, gather(const(), input(i32, 2, 4, range=[0, 3])) + const(1, 4, 4)}, 2) * const(1, 1, 4) + const(1, 1, 4)
          real(whole(normalised(x, 2), 40), 0.025)
          turned(normalised(turned(x), 2) * const(1, 1, 4))
          reshape(normalised(reshape(x, [2, 4, 4]), 2), [2, 2, 8]) * const(1, 2, 1) + const(1, 2, 1)
          reshape(normalised(reshape(x, [4, 2, 4]), 2) * const(1, 2, 1), [2, 4, 4]) * const(1, 4, 1)
          d = x - mean(mean(x, 1), 2); d * rsqrt(mean(mean(d * d, 1), {2, 0}) + 0.125)
          h = cast(input(f16, range=[300, 900]), f32); cast({rms_normalised, normalised}(h, 2), f16) * const(f16, 1, 1, 4)
          {normalised, rms_normalised}(input(range=[-0.01, 0.01]), {1, 0})
          v = input(range=[-0.001, 0.001]); v * rsqrt(mean(v * v, 2) + {1.0e-12, 1.0e-6}) * const(1, 1, 4)
          v = centred(input(range=[-0.001, 0.001]), 2); v * rsqrt(mean(v * v, 2) + {1.0e-12, 1.0e-6})
        softmax: |
          softmax({x * -40, x * 40, x * const(1, 1, 4), x + y, x + y[:, :, :1], x + y[:, :1], x * 0.5 + y[:1], x / -0.05, x - y, -x}, 2)
          softmax(x + {y[:, :1], const(1, 1, 4)}, 1)
          e = exp({(x - reduce_max(x, 2)) * -0.5, x - reduce_min(x, 2), reduce_max(x, 2) - x, x - reduce_sum(x, 2)}); e / reduce_sum(e, 2)
          e = exp(x - reduce_max(x, 2)); e / {reduce_sum(e, 2) + 1, reduce_max(e, 2), reduce_sum(reduce_sum(e, 2), 1), reduce_sum(e * y, 2) + 40}
          log(softmax(x, {1, 2}))
          argmax(softmax(x, 2), {1, 2})
          {reduce_sum, reduce_max}(softmax(x, 2), 1)
          transpose(softmax(transpose(x, {[0, 2, 1], [2, 0, 1]}), 2), {[0, 2, 1], [1, 2, 0]})
          reshape(softmax(reshape(x, {[8, 4], [2, 16]}), 1), [2, 4, 4])
          {softmax(x, 2)[:, :, :2], softmax(x[:, :, :1], 2), softmax(pad(x, [0, 0, 0, 0, 0, 1], 0), 2), softmax(softmax(x, 2), 2), softmax(x, 0)}
          cast(softmax(cast(input(f16, range=[0, 30]), f32), 2), f16)
          softmax(input(range={[-200, -190], [190, 200]}), 2)
          softmax(select(input(bool, 2, 4, 1), x, {-inf, -3.4028235e+38, -10000}), 2)
          softmax(x + const(1, 4, 1, values=0, last=-inf), 2)
    sketch: {<<: *idiom, shape: [2, 4, 4], vary: []}

  - name: attention
    sketch:
      <<: *idiom
      shape: [2, 4, 4]
      vary: []
      inputs: {x: {range: [-1, 1]}, mask: {dtype: bool}}
      formulas: |
        softmax({(x * 0.5) @ turned(y * 0.25), (x * const(1, 1, 4)) @ turned(y), x @ turned(y) / 2, x @ turned(y) * 0.5 * 0.3, x @ turned(y) * input(1, 1, 1), x @ turned(y), x @ turned(y) * const(2, 1, 1)}, 2) @ z
        s = x @ turned(y) * 0.5; softmax({s - z, select(mask, -10000, s), select(mask, s, 0), s + z + const(1, 4, 4), tanh(s) * 3, s + select(mask, 0, -9), s + const(1, 4, 1), s + z[:1]}, 2) @ z
        softmax(select(input(bool, 2, 4, 1), x @ turned(y) * 0.5, {-inf, -1.0e+9}), 2) @ z
        p = softmax(x @ turned(y) * 0.5, 2); {(p * 2) @ z, turned(p) @ z, p @ turned(z), select(mask, p, 0) @ z, (p @ z, p + 1)}
        softmax(x @ turned(y[:, :3]) * 0.5 + const(1, 4, 3), 2) @ z[:, :3]
        softmax(x[:, :2] @ turned(y) + [[[0, 0, 0, -inf], [0, 0, 0, 0]]], 2) @ z
        softmax(x @ turned(y) * 0.5 + (1 - cast(cast(input(bool, 2, 1, 4), i8), f32)) * {-10000, -2}, 2) @ z
        softmax(input(10, 2, 2) @ turned(input(10, 2, 2)) + const(1, 2, 2), 2) @ input(10, 2, 2)
        softmax(const(range=[-1, 1]) @ turned(const()) * 0.5 + const(), 2) @ const()
        softmax(x @ turned(tile(y[:1], [2, 1, 1])), 2) @ tile(z[:1], [2, 1, 1])

  - name: rotary_embedding
    sketch:
      <<: *idiom
      shape: [2, 4, 4]
      vary: []
      formulas: |
        a = x[:, :, :2]; b = x[:, :, 2:]; x * {const(1, 4, 4), y} + {concat(-b, a, axis=2), concat(b, -a, axis=2), concat(-a, b, axis=2), concat(b, a, axis=2)} * const(1, 4, 4)
        x * const(1, 4, 4) + concat(-{x, y}[:, :, 1:], x[:, :, :1], axis=2) * const(1, 4, 4)
        x * const(1, 4, 4) - concat(-x[:, 2:], x[:, :2], axis=1) * const(1, 4, 4)
        a = x[:, :, :2]; b = x[:, :, 2:]; c = const(1, 4, 2); s = const(1, 4, 2); concat(a * c - b * s, {add, sub}(b * c, a * s), axis=2)

  - name: recurrent_cell
    sketch:
      <<: *idiom
      shape: [1, 2, 2]
      vary: []
      formulas: |
        g = x @ const(1, 2, 8) + y @ const(1, 2, 8); a = g[:, :, :2]; b = g[:, :, 2:4]; c = g[:, :, 4:6]; tanh(sigmoid({a, b}) * tanh(c) + sigmoid(b + {0, 1}) * z) * sigmoid(g[:, :, 6:])
        u = sigmoid(x @ const() + y @ const()); n = tanh(x @ const() + u * (y @ const())); {(1 - u) * n + u * y, u * n + (1 - u) * y}

  - name: quantised
    matrix:
      formulas:
        there_and_back: |
          real(whole(x, 4), {0.25, 0.5})
          restored(quantised(x, 40, {0, 9}), 0.025, {0, 9})
          quantised(restored(q, 0.5, 9), {2, 2.002, 1, -2}, {9, 0})
          real(whole(real(whole(x, {4, 40}), 0.25), {4, 16}), 0.125)
          restored(quantised(restored(quantised(x, 16, -100), 0.0625, -100), 16, 100), 0.0625, 100)
          whole(real(q, const(1, 1, 1, 3, values=0.5, last=0.25)), {2, const(1, 1, 3, 1, values=2, last=4)})
          cast(real(q, 0.5) * 2, i16), whole(real(input(i16), 0.5), 2)
          real(whole({x * -3, x * const(1, 1, 1, 3), x + 1, x + const(1, 1, 3, 1), 1 - x, relu(x), clamp(x, -1, 1), maximum(x, 1)}, 20), 0.05)
          v = real(whole(x, 20), 0.05); {v * -3, v * const(1, 1, 1, 3), v + 1, relu(v), (v, x + 1)}
          clamp(floor(x * 20 + 0.5), {-128, -8}, {127, 7}) * 0.05
          real(cast(clamp(x * 50, {-127, -8}, {127, 7}), i8), 0.02)
          whole(x, 20), {whole(x, 30), quantised(x, 20, 5), cast(x * 20, i16)}
          real(q, 0.5), {real(q, 0.25), restored(q, 0.5, 9)}
          cast(cast(q, i32) - {9, -128, const(i32, 1, 1, 1, 3, range=[-9, 9])}, f32) * 0.5
          cast(cast(x * 20, i32) + 100, i8), cast(minimum(maximum(cast(x * 40, i32) + 9, -128), 127), i8)
        round_an_operator: |
          whole({relu, abs, sigmoid, max_pool2d, reduce_min}(real(q, {0.5, -0.5})), 2)
          quantised({relu, avg_pool2d, max_pool2d, resize}(restored(q, 0.5, 9)), 2, {9, -20})
          quantised(pad(restored(q, 0.5, 9), [0, 0, 1, 1, 1, 1, 0, 0], {0, 2}), 2, 9)
          argmax(real(q, {-0.5, 0, const(1, 1, 1, 3)}), 3)
          {greater, add, maximum}(restored(q, 0.5, 9), restored(r, {0.5, 0.25}, {9, 0}))
          real(q, {0.5, -0.5}) > 3.3
          quantised(concat(restored(q, 0.5, 9), restored(r, {0.5, 0.25}, {9, 0}), axis=3), 2, 9)
          whole(select(x > 0, real(q, 0.5), {real(r, 0.25), 1.3}), 2)
          v = real(q, const(1, 1, 1, 3)); {transpose(v, [0, 3, 1, 2]), reshape(v, [2, 9, 3, 1]), v[:, :, :, 1:], reverse(v, 3), reduce_max(v, 3), max_pool2d(v), tile(v, [1, 1, 1, 2])}
          s = const(1, 1, 1, 3, range=[1, 9]); whole({transpose(x, [0, 3, 1, 2]), reverse(x, 3), max_pool2d(x)}, s)
          s = const(1, 1, 1, 3, range=[0.25, 1]); transpose(real(whole(transpose(x, [0, 3, 1, 2]), s), s), [0, 2, 3, 1])
          whole(transpose(real(q, const(1, 1, 1, 3, values=0.5, last=0.25)), [0, 3, 1, 2]), const(1, 1, 1, 3, values=2, last=4))
        layers: |
          w = const(i8, 3, 2, 2, 3); quantised({+conv2d(restored(q, 0.01, 9), real(w, 0.01)), relu(conv2d(real(q, 0.01), restored(w, 0.01, 9)))}, 4, -20)
          w = const(i8, 3, 2, 2, 3); whole(conv2d(real(q, {0.01, const(1, 1, 1, 3, range=[0, 0.1])}), real(w, const(3, 1, 1, 1, range=[0, 0.1]))), 0.5)
          whole(conv2d(real(q, 0.01), real(const(i8, 3, 2, 2, 3), 0.01), real(const(i32, 3, range=[-99, 99]), 0.1)), 4)
          a = input(i8, 1, 3, 3); b = const(i8, 1, 3, 3); real(a, {0.5, const(1, 1, 3), const(1, 3, 1)}) @ real(b, {0.25, const(1, 1, 3), const(1, 3, 1)})
          b = const(i8, 1, 3, 3); input(1, 3, 3) @ {real(b, const(1, 3, 1)), restored(b, const(1, 1, 3), const(1, 3, 1)), turned(real(b, const(1, 1, 3))), real(b, 0.5) + 1}
          p = cast(input(i8, 1, 3, 3) @ const(i8, 1, 3, 3), f32); {p * const(1, 3, 1) + const(1, 1, 3), p * const(1, 3, 1) * const(1, 1, 3), p * input(2, 3, 3), (p + const(1, 1, 3)) * 0.5, relu(p * -0.5)}
          cast(conv2d(q), f32) * {const(1, 1, 1, 3), const(1, 1, 3, 1)} + const(1, 1, 1, 3)
          gather(real(const(i8, 1, 3, 3), {const(1, 3, 1), const(1, 1, 3)}), input(i32, 1, 3, range=[0, 2]))
          cast(input(i8, 1, 3, 3), f32) @ cast({input(i8, 1, 3, 3), transpose(input(i8, 1, 3, 3), [0, 2, 1])}, f32)
          cast(input(i16, 1, 3, 3), i8) @ cast(input(i16, 1, 3, 3), i8)
          cast(cast(input(f16, 1, 3, 3, range=[200, 300]), f32) @ cast(input(f16, 1, 3, 3, range=[200, 300]), f32) * 0.001, f16)
    sketch:
      <<: *idiom
      shape: [2, 3, 3, 3]
      vary: []
      inputs: {x: {range: [-8, 8]}, q: {dtype: i8}, r: {dtype: i8}}

  - name: rescaled
    sketch:
      dtype: i8
      shape: [2, 3, 3, 3]
      functions:
        wide(v, zero): rescale(v, 1073741824, 28, zero, 0, i32, per_channel=False)
        narrow(v, zero): rescale(v, 1073741824, 32, 0, zero, i8, per_channel=False)
        layer(v, zero): rescale(v, 1073741824, 38, 0, zero, i8, per_channel=False)
        again(v, shift, zero): rescale(v, 1073741824, shift, 9, zero, i8, per_channel=False)
      formulas: |
        narrow({sub, maximum, mul}(wide(x, 9), {wide(y, 9), wide(x, -4), 100}), 9)
        narrow({abs, negate, reduce_sum, reduce_max}(wide(x, 9)), {9, -4})
        narrow(pad(wide(x, 9), [0, 0, 1, 0, 0, 1, 0, 0], {0, 9}), 9)
        {greater, equal}(wide(x, 9), {wide(y, -4), 40})
        v = narrow(input(i32, range=[-900, 900]), 9); wide(v, {9, 0}), {v, wide(v, -4)}
        again(again(again(x, 29, 9), 31, 9), 30, {9, 0})
        again({clamp(x, 9, 127), clamp(x, -20, 50), max_pool2d(x), avg_pool2d(x), negate(x), pad(x, [0, 0, 1, 0, 0, 0, 0, 0], 0)}, {29, 31}, -4)
        {conv2d, avg_pool2d, negate}(again(x, {30, 29}, -4))
        pad(again(x, 31, -4), [0, 0, 1, 0, 0, 0, 0, 0], {-4, 0})
        concat(again(x, 31, -4), {y, again(y, 30, -4), again(y, 31, 9)}, axis=3)
        v = layer({conv2d, depthwise_conv2d}(x), 9); {again(v, 29, -4), clamp(clamp(v, 9, 127), -128, 60), table(v), max_pool2d(v), clamp(table(v), 0, 50), table(clamp(v, 0, 50))}
        layer(conv2d(x) + {conv2d(y), wide(y, 9), const(i32, 1, 1, 3, 1, range=[-9999, 9999])}, 9)
        layer({maximum(conv2d(x), 0), conv2d(x) * 3, conv2d(x) >> 1}, 9)
        s = conv2d(x); layer(s, 9), {layer(s, -4), s + 1}
        {conv2d, depthwise_conv2d}(pad(layer(conv2d(x), 9), [0, 0, 1, 0, 0, 1, 0, 0], {0, 9}), input_zp=9)
        transpose(rescale(transpose(x, [0, 3, 1, 2]), i8), [0, 2, 3, 1])
        transpose(table(transpose(x, [0, 3, 1, 2])), [0, 2, 3, 1])
        rescale(conv2d(x), i8)[:, :, :, 1:]
        {max_pool2d, reduce_max, argmax}({table(x), rescale(x, input_unsigned=True, input_zp=0), ~x})
        clamp(rescale(input(i16, range=[-200, 400]), 1073741824, 30, 0, 0, i8, per_channel=False, output_unsigned=True), 0, 100)
        cast({x, rescale(x, 1073741824, 30, 0, 0, i16, per_channel=False, input_unsigned=True)}, i32) + wide(y, 9)
        concat(again(const(), 31, -4), {again(const(), 30, 9), y}, axis=3)
        concat(x, again(clamp(y, 9, 60), 29, 9), axis=3)
        table(x), table(x), table(table(y))

  # A few small graphs for the quick check.
  - name: commonest
    markers: smoke
    sketch:
      dtype: f32
      shape: [8, 8]
      data: random
      formulas: |
        x * sigmoid({x, y})
        maximum(x, x * {0.25, 2})
