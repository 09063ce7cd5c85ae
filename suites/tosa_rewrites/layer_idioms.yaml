# Convolutions, products and pools with what compilers fold into them or move past them.
cases:
  # Every operator with a constant after it or before it, which it might absorb.
  - name: with_a_constant
    matrix: {family: [activation, contraction, pooling, image, layout, reduction]}
    sketch:
      dtype: [f32, i32]
      shape: [[3, 3, 3, 3], [3, 3, 3], [2, 2, 2, 2, 2]]
      skip_invalid: true
      formulas: |
        {add, mul}({{ family }}(x), -2)
        2 - {{ family }}(x)
        {{ family }}({add, mul, maximum}(x, -2))

  - name: convolution
    matrix:
      formulas:
        # Each layer that has weights of its own layout, and each thing that goes into them.
        epilogue: |
          {unpadded, pointwise, strided, dilated, multiplied, upsampling}(x) * const(1, 1, 1, 1) + 2
          {pointwise, strided, depthwise_conv2d, upsampling}(x) * channels() + channels()
          v = multiplied(x); {v * const(1, 1, 1, 6) + const(1, 1, 1, 6), (v + const(1, 1, 1, 6)) * const(1, 1, 1, 6), v[:, :, :, 1:4]}
          v = conv2d(x); {v / channels(), v / 3, (v - channels()) / channels(), channels() - v * channels(), -v + channels(), v + v * 2, v * v, v * y + channels()}
          v = conv2d(x); {v + const(1, 3, 1, 1), v * const(1, 3, 1, 1), v * const(1, 3, 3, 3), v * input(2, 1, 1, 3), v + reshape(const(3), [1, 1, 3, 1]), v * reshape(const(3), [1, 3, 1, 1])}
          conv2d(x, {input(3, 2, 2, 3), const(3, 2, 2, 3)}, input(3)) * channels() + channels()
          conv2d(x, const(3, 2, 2, 3), const({1, 3}, values={0, 2})) + {channels(), y}
          v = {conv2d(x, const(3, 2, 2, 3), 0), depthwise_conv2d(x, const(2, 2, 3, 1), [0, 0, 0])}; {v * channels() + channels(), v * const(1, 3, 3, 1), v + const(1, 3, 1, 1), v * const(2, 1, 1, 3), v * y, channels() - v, relu(v + y)}
          conv2d({x * channels() + channels(), x * const(1, 3, 1, 1), x + const(1, 1, 3, 1)}, const(3, 2, 2, 3), 0)
          conv3d(input(1, 2, 2, 2, 2)) * {const(1, 1, 1, 1, 2), const(1, 2, 1, 1, 1)} + const(1, 1, 1, 1, 2)
        activation: |
          v = {conv2d, depthwise_conv2d}(x); {maximum(v, v * 0.25), maximum(v, v * 2), select(v > 0, v, v * channels()), v * sigmoid(v), v * sigmoid(y), minimum(maximum(v, 0), 6), maximum(v, channels())}
          v = conv2d(x); {clamp(v, -1, 1), clamp(v, 1, 6), clamp(v, 0, 7), clamp(v, -inf, 0), relu(clamp(v, -3, 2)), clamp(relu(v), -1, 6), tanh(relu(v)), relu(sigmoid(v)), relu(-v), v * clamp(v + 3, 0, 6)}
          {max_pool2d, avg_pool2d}({relu(conv2d(x)), conv2d(x) * channels()}), relu(max_pool2d(conv2d(y)))
          relu(relu(conv2d(x)) + {channels(), y, -1})
          relu({transpose_conv2d(x), conv2d(x) - y, conv2d(x) * y, conv2d(x) + y[:1, :1, :1], conv2d(x) + y + z, conv2d(x) + channels() + y, conv2d(x) + conv2d(x), conv2d(x) + y * 2})
          relu(conv2d(x) + y) * channels() + z
          relu(concat(conv2d(x), {conv2d(y), y, clamp(conv2d(y), -1, 1)}, axis=3))
          concat(relu(conv2d(x)), {conv2d(y), clamp(conv2d(y), 0, 6)}, axis=3)
          concat(conv2d(x), {conv2d(y), y}, axis=3) * const(1, 1, 1, 6) + const(1, 1, 1, 6)
          {conv2d(x) + conv2d(y), relu(conv2d(x)) + conv2d(y), conv2d(x) + y, max_pool2d(conv2d(x)), avg_pool2d(conv2d(x)), resize(conv2d(x)), pad(conv2d(x), [0, 0, 1, 0, 0, 1, 0, 0], 0)} * channels()
          {max_pool2d, avg_pool2d}({conv2d(x) + channels(), clamp(conv2d(x), 0, 6)}) + channels()
          relu({max_pool2d, avg_pool2d, resize}({relu(x) - 1, x + y}))
          v = conv2d(x); relu(v), {clamp(v, 0, 6), v * channels(), max_pool2d(v), conv2d(v)}
          v = conv2d(x); v * channels(), v * channels()
          r = conv2d(y); relu(conv2d(x) + r), relu(r)
          v = conv2d(x); v + {relu(v), conv2d(v), transpose(v, [0, 2, 1, 3])}
          r = -y; conv2d({r, reverse(r, 1)}) + r
        prologue: |
          {conv2d, unpadded, pointwise, depthwise_conv2d, multiplied, upsampling}(x * channels() + channels())
          conv2d({(x - channels()) * channels(), channels() - x, x / channels(), -x, x * const(2, 1, 1, 1), x * const(1, 3, 1, 1), x * input(2, 1, 1, 3), x + y, relu(x * channels()), relu(x) * channels()})
          unpadded({x + channels(), x + const(1, 1, 3, 1), padded(x + channels(), 0), padded(x, 0) + channels(), padded(x * channels(), 1), padded(relu(x), -1), relu(padded(x, -1))})
          v = x * channels(); conv2d(v), {v + y, depthwise_conv2d(v)}
          conv2d({reverse(x, 3), transpose(x, [0, 1, 3, 2]), concat(x, y, axis=3), tile(x, [1, 1, 1, 2]), x[:, :, :, 1:], resize(x), cast(input(f16), f32)})
          conv2d(x, {const(3, 2, 2, 3) * const(3, 1, 1, 1), input(3, 2, 2, 3) * const(1, 1, 1, 3), pad(const(3, 1, 2, 3), [0, 0, 1, 0, 0, 0, 0, 0], 0), pad(input(3, 1, 2, 3), [0, 0, 0, 1, 0, 0, 0, 0], 1)})
          conv2d(const(2, 3, 3, 3), input(3, 2, 2, 3))
          c = channels(); conv2d(x * c) * c
          w = const(3, 2, 2, 3); conv2d(x * channels(), w), conv2d(y, w)
          w = const(3, 2, 2, 3); b = const(3); conv2d(x, w, b) * channels(), conv2d(y, w, b) * channels()
          b = const(3); conv2d(x, const(3, 2, 2, 3), b) + channels(), conv2d(y, const(3, 2, 2, 3), b)
          w = const(3, 2, 2, 3); conv2d(x, w), {transpose_conv2d(y, w), conv2d(y, transpose(w, [3, 1, 2, 0])), w * 2}
        padding: |
          {unpadded, strided, dilated, pointwise, multiplied, upsampling}(pad(x, [0, 0, 2, 0, 1, 1, 0, 0], {0, 1}))
          {max_pool2d, avg_pool2d}(pad(x, {[0, 0, 0, 0, 0, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 0], [0, 0, 1, 1, 1, 1, 0, 0]}, {0, -inf}))
          max_pool2d(padded({relu(x), abs(x), clamp(x, -1, 6), x * x}, 0), pad=[0, 0, 0, 0])
          {unpadded, max_pool2d}(concat({const(2, 1, 3, 3, values=0), x[:, :1], x[:, -1:]}, x, axis=1))
          {max_pool2d, avg_pool2d, dilated, strided}(input(1, 4, 4, 3)[:, {0, 1}:, 1:][:, :3])
          {strided, dilated, upsampling, unpadded}(x)[:, 1:]
          padded({unpadded, max_pool2d, upsampling}(x), 0)
          unpadded(transpose(pad(transpose(x, [0, 3, 1, 2]), [0, 0, 0, 0, 1, 0, 0, 2], 0), [0, 2, 3, 1]))
          unpadded(transpose(pad(x, [0, 0, 0, 0, 1, 0, 0, 2], 0), [0, 2, 3, 1]))
          unpadded(reshape(pad(input(2, 3, 3), [0, 0, 1, 2, 0, 0], 0), [2, 3, 2, 3]))
          p = padded(x, 0); unpadded(p), {unpadded(p), p + 1, conv2d(p, pad=[0, 1, 1, 0])}
        two_layers: |
          {pointwise, conv2d, depthwise_conv2d}({pointwise, unpadded, depthwise_conv2d}(x))
          strided({pointwise, conv2d}(x))
          pointwise({strided(x), relu(depthwise_conv2d(x)), upsampling(x), sampled(x), avg_pool2d(x), max_pool2d(x), avg_pool2d(x, kernel=[3, 3], stride=[1, 1], pad=[1, 1, 1, 1])})
          sampled({conv2d(x), relu(conv2d(x)), conv2d(x) + y, conv2d(x) + const(1, 3, 3, 1), max_pool2d(x), sampled(input(1, 5, 5, 3)), x + y[:, :1], reverse(x, 1)})
          v = relu(conv2d(x)); sampled(v), {conv2d(v), sampled(v), v}
          {avg_pool2d, max_pool2d}(pointwise(x))
          {add, sub}(pointwise(x), {conv2d(x), pointwise(x), pointwise(y), x, depthwise_conv2d(x)})
          sampled(x) + {strided(x), strided(y), pointwise(input(2, 2, 2, 3))}
          pointwise(x) + sampled(input(2, 5, 5, 3))
          w = const(3, 2, 2, 3); conv2d(x, w) + conv2d(y, w, pad={[1, 0, 0, 1], [0, 1, 1, 0]})
          concat(conv2d(x), {conv2d(x, pad=[0, 1, 1, 0]), conv2d(x, const(3, 2, 2, 3), 0), pointwise(x), depthwise_conv2d(x), conv2d(x, const(3, 2, 2, 3), const(1)), conv2d(x, pad=[1, 1, 0, 1], dilation=[2, 1])}, axis=3)
          strided(x), {conv2d(x), sampled(x), dilated(x)}
          v = conv2d(x); v * sigmoid(pointwise(relu(pointwise(avg_pool2d(v, kernel=[3, 3], stride=[1, 1], pad=[0, 0, 0, 0])))))
          conv2d(x * sigmoid(pointwise(avg_pool2d(x, kernel=[3, 3], stride=[1, 1], pad=[0, 0, 0, 0]))))
          reduce_sum(reduce_sum({conv2d(x), pointwise(x), padded(x, 1)}, 1), 2) * 0.11111111
        layouts: |
          v = {conv2d, depthwise_conv2d}(x); transpose(v, [0, 3, 1, 2]) * {const(1, 3, 1, 1), channels()} + const(1, 3, 1, 1)
          reshape(conv2d(x), {[2, 9, 3], [2, 3, 9]}) + const(1, 1, 1)
          reshape(conv2d(x), [2, 3, 3, 3, 1]) * const(1, 1, 3, 1, 1), reshape(conv2d(y), [6, 3, 3]) + const(1, 3, 1)
          reshape(conv2d(x), [2, 3, 9]) + const(1, 3, 1), reshape(conv2d(y), [2, 27]) + const(1, 27)
          transpose({conv2d, strided, max_pool2d, avg_pool2d, resize}(transpose(x, [0, 2, 3, 1])), {[0, 3, 1, 2], [0, 3, 2, 1]})
          transpose(max_pool2d(x, kernel=[2, 1], stride=[1, 2], pad=[1, 0, 0, 0]), {[0, 2, 1, 3], [0, 3, 1, 2]})
          reshape({pointwise, max_pool2d, conv2d}(reshape(x, [2, 9, 1, 3])), [2, 3, 3, 3])
          reshape(transpose(reshape(conv2d(x, const(4, 2, 2, 3), const(4)), [2, 3, 3, 2, 2, 1]), [0, 1, 3, 2, 4, 5]), [2, 6, 6, 1]) + 1
          conv2d(x)[{0, 1}:, :, :, :2], conv2d(y)[:, :, :, 1:] * const(1, 1, 1, 2)
          v = conv2d(x); v[:, :, :, :1], relu(v[:, :, :, 1:])
          reverse(conv2d(reverse(x, 2)), 2)
        pools: |
          {max_pool2d, avg_pool2d}({x * channels(), x + channels(), x * const(1, 3, 1, 1), x + y[:, :1], -x, relu(x), abs(x), x * x, sigmoid(x), reciprocal(x)})
          {max_pool2d, avg_pool2d}(x, kernel={[3, 3], [3, 1]}, stride=[1, 1], pad=[0, 0, 0, 0]) * 9
          {max_pool2d, avg_pool2d}(x, kernel=[3, 3], stride={[1, 1], [2, 2]}, pad=[1, 1, 1, 1])
          {max_pool2d, avg_pool2d}(x, kernel=[4, 4], stride=[1, 1], pad=[1, 0, 0, 1])
          avg_pool2d(x) * 4, avg_pool2d(y, pad=[0, 0, 0, 0]) * 4
          f = {max_pool2d, avg_pool2d}; f(f(x, kernel=[2, 1], stride=[1, 1], pad=[1, 0, 0, 0]), kernel=[1, 2], stride=[1, 2], pad=[0, 0, 0, 1])
          f = {max_pool2d, avg_pool2d}; {f(f(x)), f(x)[:, -1:, -1:], f(x) + f(y), maximum(f(x), f(y, pad=[0, 1, 1, 0])), f(concat(x, y, axis=1))}
          {reduce_max, reduce_sum}({max_pool2d, avg_pool2d}(x, stride=[2, 2]), 1)
          v = max_pool2d(x); concat(x, v, max_pool2d(v), axis=3)
          -max_pool2d(-x), 1 - max_pool2d(1 - y)
          depthwise_conv2d(x, const(2, 2, 3, 1, values=0.25), {0, 1})
          conv2d(x, {[[[[1, 0, 0]]], [[[0, 1, 0]]], [[[0, 0, 1]]]], [[[[0, 1, 0]]], [[[1, 0, 0]]], [[[0, 0, 1]]]]}, {0, 1}, pad={[0, 0, 0, 0], [1, 0, 0, 0]})
        resizes: |
          {relu, abs, sigmoid, avg_pool2d, max_pool2d}({doubled(x), blended(x)})
          {doubled, blended}({relu(x), x * channels(), x + y[:, :1], x * y, padded(x, 0), x[:, 1:], transpose(x, [0, 2, 1, 3]), reverse(x, 1)})
          {doubled, blended}({doubled, blended}(x))
          {doubled, blended}(x)[:, 1:4], argmax(blended(y), 3)
          avg_pool2d({doubled, blended}(x), kernel=[2, 2], stride=[2, 2], pad=[0, 0, 0, 0])
          concat(doubled(x), {doubled(y), blended(y)}, axis={1, 3})
          doubled(x) + {blended(y), doubled(y)}
          {conv2d, pointwise}(doubled(x))
          reshape(tile(reshape(x, [2, 3, 1, 3, 1, 3]), {[1, 1, 2, 1, 2, 1], [1, 2, 1, 2, 1, 1]}), [2, 6, 6, 3])
          reshape(reshape(x, [2, 3, 1, 3, 1, 3]) * const(1, 1, 2, 1, 2, 1, values=1, last={1, 2}), [2, 6, 6, 3])
    sketch:
      <<: &images
        dtype: f32
        shape: [2, 3, 3, 3]
        data: random
        functions: &functions
          relu(v): clamp(v, 0, inf)
          channels(): const(values=[[[[-1.5, 0.5, 2.5]]]])
          padded(v, value): pad(v, [0, 0, 1, 0, 0, 1, 0, 0], value)
          unpadded(v): conv2d(v, pad=[0, 0, 0, 0])
          pointwise(v): conv2d(v, const(3, 1, 1, 3), pad=[0, 0, 0, 0])
          sampled(v): conv2d(v, const(3, 1, 1, 3), pad=[0, 0, 0, 0], stride=[2, 2])
          strided(v): conv2d(v, stride=[2, 2])
          dilated(v): conv2d(v, dilation=[2, 2])
          multiplied(v): depthwise_conv2d(v, const(2, 2, 3, 2), const(6))
          upsampling(v): transpose_conv2d(v, stride=[2, 2], out_pad=[0, 0, 0, 0])
          doubled(v): resize(v, [4, 2, 4, 2], [-1, -1], [1, 1], NEAREST_NEIGHBOR)
          blended(v): resize(v, [4, 2, 4, 2], [-1, -1], [1, 1], BILINEAR)
          turned(v): transpose(v, [0, 2, 1])
          weights(): const()
          row(): const(1, 1, 3)
          column(): const(1, 3, 1)

  # The commonest fusions, in the other types that runtimes have kernels of their own for.
  - name: fused_layer
    matrix:
      formulas:
        scaled_biased_and_limited: clamp(conv2d(x) * const(1, 1, 1, 3) + const(1, 1, 1, 3), 0, 6)
        residual: relu(conv2d(x) + const(1, 1, 1, 3) + y)
        padded_depthwise: relu(depthwise_conv2d(padded(x, 0)) - const(1, 1, 1, 3))
        pooled: max_pool2d(relu(conv2d(x * const(1, 1, 1, 3))))
        linear: relu((input(2, 3, 3) @ const(2, 3, 3)) * 0.5 + row())
        transposed_linear: turned(turned(input(2, 3, 3)) @ turned(const(2, 3, 3)) + row())
    sketch:
      <<: *images
      dtype: [f32, f16, bf16]
      vary: [types, broadcasts, orders, readers]

  # A fused activation must still pass a NaN on, and a zero must still meet an infinity.
  - name: special_values
    sketch:
      <<: *images
      inputs:
        x: {values: [[[[1, 2, 3], [-1, .nan, 2]], [[.inf, 1, 2], [3, -2, 1]]], [[[1, -2, 3], [2, 1, -1]], [[0, 1, 2], [3, -.inf, 1]]]]}
        m: {values: [[[1, .nan, 3], [.inf, 1, 2], [3, -2, 1]]]}
      formulas: |
        clamp({pointwise(x), pointwise(x) + channels(), depthwise_conv2d(x), max_pool2d(x), avg_pool2d(x)}, 0, {6, inf})
        max_pool2d({relu(x), clamp(x, 0, 6, IGNORE)})
        relu({m @ const(1, 3, 3), m @ const(1, 3, 3) + row()})
        m @ {const(1, 3, 3, values=0), [[[1, 0, 0], [0, 1, 0], [0, 0, 1]]], [[[2, 0, 0], [0, 3, 0], [0, 0, 4]]], pad(const(1, 1, 3), [0, 0, 0, 2, 0, 0], 0)}
        (m @ const(1, 3, 3)) * 0 + input(1, 3, 3)
        input(1, 3, 3) @ const(1, 3, 3) + m * 0
        {pointwise(x) * 0, conv2d(x, 0), reduce_sum(m * 0, 2), reduce_product(pad(m, [0, 0, 0, 0, 0, 1], 0), 2)}
        pad(input(1, 1, 3), [0, 0, 2, 0, 0, 0], 0) * m
        reduce_sum({m * [[[1, 0, 0], [0, 1, 0], [0, 0, 1]]], select(const(bool, 1, 1, 3, values=0, last=1), m, 0)}, 2)
        {reduce_max, reduce_min, argmax}({-m, relu(m), concat(m, m, axis=2)}, 2)
        m == reduce_max(m, 2)

  - name: product
    matrix:
      formulas:
        epilogue: |
          p = x @ {y, weights()}; {p * 2 + z, p + z * 2, p * 2 + z * 3, (p + z) * 2, z - p, p - z * 2, z - p * 2, p + row() + z, p + z + row(), p / 3, 3 / p, -p + z, p * 2 * 3, p * column(), p + p}
          p = x @ weights(); {(p + row()) * column(), (p + row()) * row() + row(), row() - (p + row()), (p + row()) + column(), relu(p + row()) + z, relu(p + row()) * row(), relu(p) + row(), relu(p + z), maximum(p + row(), 1), p * const(3, 1, 1), (p + row()) / row()}
          p = x @ weights() + row(); {p * sigmoid(p), p * 0.5 * (erf(p * 0.70710678) + 1), tanh(p), clamp(p, -1, 1), (relu(p), p * 2), p + relu(p), p[:, :, 1:], p[:, 1:], reduce_sum(p, 1), argmax(p, 2)}
          c = row(); (x @ weights() + c) * c + c
          w = weights(); b = row(); (x @ w + b) * row(), y @ w + b
          x @ y + {x, y, x @ z, z @ y, turned(z)}
          (x @ y + row()) + (z @ weights() + row())
          (weights() @ x) * {row(), column()} + column()
          (x[:1, :1] @ const(1, 3, 3) + row()) * {column(), const(3, 3, 3)}
          (x @ const(3, 3, 1) + 1) * row()
        prologue: |
          {x * 2, x / 3, 3 / x, x * column(), x * row(), x * const(3, 1, 1), x * row() + row(), (x + row()) * 2, row() - x, -x, x + z, relu(x * row())} @ weights() + row()
          x @ {y * 2, y * column(), y * row(), y + row(), y / 3, 3 / y, -y, weights() * column(), y + z, y @ z + weights()}
          (x * 2) @ (y * 3) * 5
          v = x * 2; {v @ v, (v @ y, v + z), v @ turned(v)}
          (x[:, :, :1] * const(1, 1, 3, values={1, 2})) @ y
          w = weights(); (x * row()) @ w, y @ w
        transposes: |
          {transpose(x, [1, 0, 2]), transpose(x, [2, 1, 0]), transpose(x, [1, 2, 0]), turned(turned(x)), turned(x * row()), turned(x) * row()} @ y * 2
          turned({x @ y + row(), x @ y + z, x @ y * column(), turned(x) @ y, x @ turned(y), turned(x) @ turned(y) + row(), relu(x @ y + row())})
          turned(x @ y) + {row(), z}
          transpose(x @ y, {[1, 0, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1]}) + row()
          t = turned(x); {t @ x, x @ t, t @ t, (t @ y, t + z), (t @ y, z @ t), turned(x @ t), (x @ t) @ y}
          p = {[0, 1, 2], [0, 2, 1], [1, 0, 2]}; {x @ transpose(y @ z, p), transpose(x @ y, p) @ z, input(3, 1, 3) @ transpose(y @ z, p), transpose(x @ y, p) @ input(3, 3, 1)}
          turned(cast(input(f16), f32)) @ y, cast(turned(input(f16)), f32) @ cast(input(f16), f32)
          turned(x[:, :2]) @ y[:, :2] + row()
          reshape(turned(x), [1, 3, 9]) @ const(1, 9, 3), reshape(transpose(y, [1, 0, 2]), [1, 9, 3]) @ const(1, 3, 3)
          turned(reshape(x, [1, 9, 3])) @ reshape({y, turned(y)}, [1, 9, 3])
          w = weights(); x @ w, y @ turned(w)
        chains: |
          {x @ weights() + row(), (x @ weights()) * row(), relu(x @ weights()), x @ y + z} @ weights() + row()
          (x[:, :, :1] @ const(3, 1, 2)) @ const(3, 2, 3), (y @ const(3, 3, 1)) @ const(3, 1, 3) + row()
          input(3, 1, 3) @ (y @ z), (x @ y) @ input(3, 3, 1)
          x @ weights() + (x @ const(3, 3, 1)) @ const(3, 1, 3) * {1, 2}
          {x @ y - x @ z, y @ x + x @ z, y @ x - z @ x, x @ y * 2 + x @ z, (x @ y) * (x @ z)}
          x @ weights() + row(), {x @ weights(), x @ weights() + column(), x @ weights() + z, x @ const(3, 3, 1) + 1, relu(x @ weights() + row()), weights() @ x, x @ weights() * 2, x @ turned(weights())}
          x @ weights() + row(), x @ weights() + row(), x @ const(3, 3, 2) + const(1, 1, 2)
          a = x @ weights(); a + x @ (a * weights())
          w = weights(); concat(x @ w, y @ {w, weights()}, axis={0, 1, 2})
          concat(x @ weights() + row(), x @ weights() + row(), axis={1, 2})
          p = x @ const(3, 3, 6) + const(1, 1, 6); p[:, :, 4:] * p[:, :, :2], p[:, :, 2:4]
        layouts: |
          {concat(x, y, axis=2), concat(x, x, axis=2), concat(x[:, :, :1], y, z[:, :, 1:], axis=2), tile(x, [1, 1, 2]), pad(x, [0, 0, 0, 0, 1, 2], 0), pad(x, [0, 0, 0, 0, 1, 2], 1)} @ const(3, 6, 3)
          const(3, 3, 6) @ {concat(x, y, axis=1), pad(x, [0, 0, 2, 1, 0, 0], 0)}
          concat(x, y, axis=2) @ concat(y[:, :2], x, z[:, :1], axis=1)
          pad(x, [0, 0, 0, 0, 1, 0], {0, 1}) @ pad(y, [0, 0, {0, 1}, 1, 0, 0], 1)[:, :4]
          pad(x, [0, 0, 0, 0, 1, 0], 0) @ pad(y, [0, 0, 0, 1, 0, 0], 0)
          (pad(x, [0, 0, 1, 0, 0, 0], {0, 1}) @ y + row())[:, :3]
          {tile(x[:1], [3, 1, 1]), tile(x[:, :1], [1, 3, 1]), tile(x[:, :, :1], [1, 1, 3]), reverse(x, 2), reverse(x, 0), const(values=2)} @ {y, reverse(y, 1), tile(y[:1], [3, 1, 1])}
          x @ const(values={1, 2}), x @ [[[1, 1, 1], [0, 1, 1], [0, 0, 1]], [[1, 1, 1], [0, 1, 1], [0, 0, 1]], [[1, 1, 1], [0, 1, 1], [0, 0, 1]]]
          p = x @ y; {p[1:], p[:, 1:, :2], p[:, :1, :1], reduce_sum(p, 0), reduce_sum(p, 2), reduce_max(p, 2), reverse(p, 2), (p[:, :1], p[:, 1:])}
          x[:, :, 1:] @ y[:, {0, 1}:][:, :2]
          i = {input(i32, 3, 3, range=[0, 2]), const(i32, 3, 3, range=[0, 2])}; {gather(x, i) @ y, x @ gather(y, i), gather(x @ y + column(), i), gather(weights(), i) @ weights()}
          reshape(reshape(x, [1, 9, 3]) @ const(1, 3, 2), {[3, 3, 2], [3, 2, 3], [18]})
          reshape(reshape(x, [1, 3, 9]) @ const(1, 9, 9), [3, 3, 3]) + row()
          reshape(reshape(x, [1, 9, 3]) @ reshape(y[:1], [1, 3, 3]), {[3, 3, 3], [3, 9, 1], [1, 3, 9]}) * 2
          reshape(reshape(x, [9, 1, 3]) @ reshape(y, [9, 3, 1]), [3, 3])
          relu(reshape(reshape(x, [1, 9, 3]) @ const(1, 3, 3), [3, 3, 3]) + {row(), z, column()})
          reduce_sum({x * y, x * row(), x * column(), x * y[:1], x * x, x * turned(y), x * y + 1, x * y * 2}, {1, 2})
          reduce_sum(reshape(x, [3, 3, 3, 1]) * reshape(y, {[3, 1, 3, 3], [3, 3, 1, 3]}), {2, 3})
          cast(input(i32, 1, 3, 1, range=[0, 4]) == [[[0, 1, 2]]], i8) @ const(i8, 1, 3, 3)
    sketch: {<<: *images, shape: [3, 3, 3]}

  # Each factor has a zero point, which a rewrite must keep with that factor.
  - name: integer_layer
    sketch:
      <<: *images
      dtype: i8
      inputs: {a: {shape: [2, 3, 3]}, b: {shape: [2, 3, 3]}}
      formulas: |
        {turned(a @ b), turned(a) @ b, a @ turned(a), (a @ b)[:, 1:], (a @ b) * 3 + 5, reduce_sum(a @ b, 2), a @ b + a @ const(2, 3, 3), (a @ b) // 3}
        pad(a, [0, 0, 0, 0, 0, 1], {0, -3, 5}) @ pad(b, [0, 0, 0, 1, 0, 0], 0)
        concat(a, b, axis=2) @ const(2, 6, 3)
        matmul(a, const(2, 3, 3), 0, 0), matmul(a, const(2, 3, 3), {0, 7}, 7)
        matmul(a, {const(2, 3, 3, values=1), [[[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]]}, {0, 7}, 0)
        matmul(cast(matmul(a, b, 0, 0), i8), b, 0, 0)
        {pointwise, strided, dilated, upsampling, avg_pool2d}(pad(x, [0, 0, 1, 1, 1, 1, 0, 0], {0, 5, -3}))
        depthwise_conv2d(x, const(2, 2, 3, 2), const(i32, 6, range=[-99, 99])) * const(i32, 1, 1, 1, 6, range=[-9, 9])
        conv2d(x, pad(const(3, 1, 2, 3), [0, 0, 1, 0, 0, 0, 0, 0], 0))
        conv2d(pad(x, [0, 0, 0, 0, 0, 0, 0, 1], 0), pad(const(3, 2, 2, 3), [0, 0, 0, 0, 0, 0, 0, 1], 0), const(i32, 3, range=[-99, 99]))
        {conv2d, avg_pool2d}({-x, clamp(x, 0, 127), const(values=0), const(values=5)})
        {avg_pool2d(avg_pool2d(x)), avg_pool2d(x, kernel=[3, 3], stride=[1, 1], pad=[0, 0, 0, 0]), clamp(avg_pool2d(x), 0, 50), avg_pool2d(x, 0, 0, kernel=[1, 1], stride=[1, 1], pad=[0, 0, 0, 0])}

  # A few small graphs for the quick check.
  - name: commonest
    markers: smoke
    sketch:
      dtype: f32
      shape: [3, 3, 3, 3]
      formulas: |
        conv2d(x) * {const(1, 1, 1, 3), const(1, 3, 1, 1)} + 2
