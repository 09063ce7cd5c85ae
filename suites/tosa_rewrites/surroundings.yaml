# The commonest rewrites among what stands round them. A rewrite that is right alone can go wrong with
# a certain reader or producer, with a copy that is removed in the same sweep, or with shared state.
cases:
  - name: pattern
    matrix:
      formulas:
        many_readers: >-
          v = common(x); concat(v, v, axis=0), v + v, v * 2, 2 - v, relu(v), turned(v), +v, v[1:],
          reduce_sum(v, 1), v @ const(3, 3, 3), cast(v, f16), pad(v)
        one_reader: v = common(x); {concat(z, v, axis=2), z - v, v @ const()}
        producer: common({turned(x), reshape(input(9, 3), [3, 3, 3]), x @ const()})
    sketch:
      <<: &patterns
        dtype: f32
        shape: [3, 3, 3]
        data: random
        functions:
          relu(v): clamp(v, 0, inf)
          turned(v): transpose(v, [1, 2, 0])
          row(): const(1, 1, 3)
          joined(a, b): "{concat(a, b, axis=0), concat(a, b, axis=2), a - b}"
          common(v): >-
            {turned(turned(v)), transpose(turned(v), [2, 0, 1]), reshape(reshape(v, [27]), [3, 3, 3]),
            pad(v, [0, 0, 1, 1, 0, 0], 0)[:, 2:], concat(v, y, axis=1)[:, 1:4], concat(v[:, 1:], v[:, :1], axis=1),
            cast(cast(v, f16), f32), clamp(relu(v), -1, 2), v * row() + row(), (v + 1) + 2, v * 1, y / v, -(-v),
            v * sigmoid(v), v @ const() + row(), transpose(v, [0, 2, 1]) @ y, tile(reduce_sum(v, 1), [1, 3, 1])}

  - name: pattern_with_a_copy_or_a_sibling
    sketch:
      <<: *patterns
      vary: [copies, siblings]
      formulas: |
        common(x)
        {1 / x * y, x[1:][:, 1:], pad(pad(x)), concat(concat(x, y), z), reduce_sum(reduce_sum(x, 0), 1), relu(x + y), select(~(x > 0), y, z)}
        (x @ const()) * row() + row()
        (x * row() + row()) @ const()
        transpose(turned(x) * row(), [2, 0, 1])

  - name: layer
    sketch:
      dtype: f32
      shape: [1, 4, 4, 2]
      data: random
      vary: [copies, siblings, outputs]
      functions:
        layer(v): conv2d(v, const(2, 3, 3, 2), const(2), pad=[1, 1, 1, 1])
        depthwise(v): depthwise_conv2d(v, const(3, 3, 2, 1), const(2), pad=[1, 1, 1, 1])
        pointwise(v): conv2d(v, const(2, 1, 1, 2), const(2), pad=[0, 0, 0, 0])
        channels(): const(1, 1, 1, 2)
      formulas: |
        {layer, depthwise}(x) * channels() + channels()
        {clamp(layer(x) + y, 0, 6), layer(x * channels()), pointwise(depthwise(x)), pointwise(layer(x)), layer(pad(x, [0, 0, 1, 1, 1, 1, 0, 0], 0))}

  - name: layer_among_others
    sketch:
      dtype: f32
      shape: [1, 4, 4, 2]
      data: random
      inputs: {w: {shape: [2, 3, 3, 2], const: true}, b: {shape: [2], const: true}, m: {shape: [1, 4, 4]}}
      functions:
        shared(v): conv2d(v, w, b, pad=[1, 1, 1, 1])
        layer(v): conv2d(v, const(2, 3, 3, 2), pad=[1, 1, 1, 1])
        norm(v): v * const(1, 1, 1, 2) + const(1, 1, 1, 2)
        relu(v): clamp(v, 0, inf)
        first(v): transpose(v, [0, 3, 1, 2])
      formulas: |
        {norm(shared(x)), shared(x) + const(1, 1, 1, 2), shared(norm(x)), shared(pad(x, [0, 0, 1, 0, 0, 0, 0, 0], 0))}, {shared(y), norm(shared(y))}
        shared(relu(norm(shared(x))))
        s = const(1, 1, 1, 2); c = const(1, 1, 1, 2); layer(x) * s + c, layer(y) * s + c
        v = layer(x); norm(v), {norm(v), relu(v), v}
        v = norm(layer(x)); relu(v) + {v, x, norm(layer(x))}
        {norm(norm(layer(x))), norm(relu(norm(layer(x)))), layer(relu(norm(x))), layer(norm(layer(x))), max_pool2d(relu(norm(layer(x))))}
        norm(concat(layer(x), y, axis=1)), norm(layer(x)[:, 1:3]), norm(max_pool2d(y))
        reshape(first(relu(layer(x))), {[1, 2, 2, 2, 4], [1, 32]})
        concat(first(layer(x)), {first(layer(y)), input(1, 2, 4, 4)}, axis=1)
        transpose_conv2d(layer(x), const(2, 3, 3, 2), stride=[2, 2], out_pad=[-1, 0, -1, 0])
        p = pad(x, {[0, 0, 0, 1, 0, 1, 0, 0], [0, 0, 1, 0, 0, 1, 0, 0]}, 0); {conv2d(p, w, b, pad=[0, 0, 0, 0], stride=[2, 2]), depthwise_conv2d(p, const(3, 3, 2, 1), pad=[0, 0, 0, 0], stride=[2, 2]), max_pool2d(p, kernel=[3, 3], pad=[0, 0, 0, 0], stride=[2, 2])}
        conv2d(x, cast(const(f16, 2, 2, 2, 2), f32)), m @ cast(const(f16, 1, 4, 4), f32)
        q = const(i8, 1, 4, 4); s = const(1, 1, 4); m @ (cast(q, f32) * s), {input(1, 4, 4) @ (cast(q, f32) * const(1, 1, 4)), gather(cast(q, f32) * s, [[2, 0]]), m @ (cast(const(i8, 1, 4, 4), f32) * s)}
        {max_pool2d, avg_pool2d}(x[:, 1:, 1:], kernel=[1, 1], stride=[1, 1], pad=[0, 0, 0, 0])
        p = m @ const(1, 4, 4); {reshape(p, [1, 2, 2, 4]) * const(1, 2, 1, 1) + const(1, 2, 1, 1), transpose(p, [0, 2, 1]) * const(1, 4, 1) + const(1, 4, 1)}
        p = m @ const(1, 4, 4) * 2 + const(1, 1, 4); maximum(p, p * 0.25)
        transpose(m * const(1, 1, 4) + const(1, 1, 4), [0, 2, 1]) @ const(1, 4, 4)

  # An operator moves above two like producers only if their arguments agree as well as their results.
  - name: like_producers
    sketch:
      <<: *patterns
      formulas: |
        joined(tile(input(1, 3, 3), [3, 1, 1]), {tile(input(3, 1, 3), [1, 3, 1]), tile(input(1, 1, 3), [3, 3, 1])})
        joined(reshape(input(9, 3), [3, 3, 3]), reshape(input(3, 9), [3, 3, 3]))
        joined(x[:, 1:], y[:, :2])
        joined(reverse(x, 0), reverse(y, 1))
        joined(reduce_sum(input(3, 2, 3), 1), reduce_sum(y, 1))
        joined(clamp(x, 0, 6), clamp(y, -1, 1))
        joined(x * const(1, 3, 1), y * const(3, 1, 1))
        joined(input(3, 3, 2) @ const(3, 2, 3), y @ const())
        joined(tile(input(1, 1, 3), [3, 3, 1]), tile(input(1, 1, 3), [3, 3, 1]))
        joined(x[:1] + y, z + input(3, 1, 3))
        joined(turned(x), transpose(y, [0, 2, 1]))
        joined(cast(input(i8), f32) * row(), cast(input(i8), f32) * row())
        concat(tile(input(1, 2, 3), [3, 1, 1]), tile(input(1, 1, 3), [3, 2, 1]), axis=1)
        concat(reshape(input(6, 3), [3, 2, 3]), reshape(input(3, 9), [3, 3, 3]), axis=1)
        f = {relu, turned}; concat(f(x), f(y), z, f(input()), axis=1)
        a = relu(x); concat(a, relu(y), axis=1), a + z
        a = x * row(); concat(a, y * row(), a, axis=2)

  # Chains are merged by a key for the whole chain, in which one constant is nearly the other's.
  - name: twin_chains
    markers: smoke
    sketch:
      dtype: f32
      shape: [1, 2]
      data: random
      inputs:
        q: {dtype: i8, values: [[100, -7]], const: true}
        r: {dtype: i8, values: [[100, -7]]}
        s: {values: [[0.01, 0.000100001]], const: true}
        t: {values: [[0.01, 0.000100004]], const: true}
        a: {shape: [1101, 1], values: "{{ [1] * 550 + [2] + [1] * 550 }}", const: true}
        b: {shape: [1101, 1], values: "{{ [1] * 550 + [3] + [1] * 550 }}", const: true}
      formulas: |
        v = {cast(q, f32), cast(r, f32), x + y, const()}; v * s, v * t
        v = cast(q, f32); {(v * a, v * b), (v * 1000, v * 1000.01), ((v - 3) * s, (v - 4) * s)}
        cast(q, f32) * s, cast(const(i8, values=[[100, -8]]), f32) * s

  # Other formats have layers without a bias and products without a batch, and many patterns want those.
  - name: plain_layers
    matrix:
      formulas:
        no_bias: |
          f = {plain, depthwise, upsampling}; v = f(x); {v + channels(), v / const(1, 1, 1, 1), v + const(1, 1, 2, 1), relu(v) * channels(), (v + channels(), v * 2), v + f(y)}
          v = plain(x); {v - channels(), v + input(1, 1, 1, 2), v + const(3, 1, 1, 2), v + channels() + channels(), (v + channels()) * channels(), v * const(1, 2, 2, 2), plain(v), plain(v + channels()), transpose(v, [0, 3, 1, 2]) + channels(), reshape(v, [1, 2, 4]) + const(1, 1, 4)}
          b = channels(); plain(x) + b, plain(y) * 2 + b
          v = conv2d(x, const(4, 2, 2, 2), [0, 0, 0, 0]); v[:, :, :, :2] * channels(), {v[:, :, :, 2:] + channels(), v[:, :, :, 1:3] * channels()}
          {add, sub}(plain(x), conv2d(x, const(2, 2, 2, 2)))
          concat(plain(x), conv2d(x, const(2, 2, 2, 2)), plain(x), axis=3)
          w = const(2, 2, 2, 2); concat(conv2d(x, w, 0), conv2d(y, w, {0, 1}), axis={0, 1, 3})
          plain(transpose(pad(x, [0, 0, 1, 0, 0, 0, 0, 0], 0), [0, 2, 1, 3]))
          q = const(i8, 2, 2, 2, 2); conv2d(x, cast(q, f32) * const(2, 1, 1, 1), 0) * channels()
          v = conv2d(reshape(transpose(reshape(input(1, 4, 4, 2), [2, 2, 2, 2, 2]), [1, 3, 0, 2, 4]), [4, 2, 2, 2]), const(2, 2, 2, 2), 0); reshape(transpose(reshape({v, v + channels(), v * const(4, 1, 1, 1)}, [2, 2, 2, 2, 2]), {[2, 0, 3, 1, 4], [2, 1, 3, 0, 4]}), [1, 4, 4, 2])
        no_batch: |
          p = m @ weights(); {p + column(), p + weights(), p + 2, row() - p, p * column() + row(), (p + row()) * column(), (p + row()) * row() + row(), p * 2 + row() * 3, p + row() + row(), relu(p + row()) * row(), (p + row(), relu(p)), p + input(1, 3, 3) * 2, p + const(2, 1, 3), 2 / p, clamp(p + row(), -1, 1)}
          {m * column(), m * row() + row(), m + column(), -m, turned(m * row())} @ weights() + row()
          {turned(m) @ turned(weights()) + row(), turned(m @ weights() + row()), turned(m @ weights()) + row(), turned(weights() @ m + column()), (weights() @ m) * row() + column(), (m @ weights() + row()) @ weights() + row()}
          w = weights(); b = row(); (m @ w + b) * row(), {input(1, 3, 3) @ w + b, input(1, 3, 3) @ turned(w)}
          m @ weights() + row(), m @ weights(), {m @ weights() - row(), turned(m) @ weights()}
          reshape(reshape(x, [1, 4, 2]) @ const(1, 2, 2), [1, 2, 2, 2]) + {const(1, 2, 1, 1), channels()}
          reshape({transpose(x, [0, 3, 1, 2]), x * channels(), x + const(1, 2, 1, 1), conv2d(x)}, [1, 1, 8]) @ const(1, 8, 2) + const(1, 1, 2)
          v = cast(const(i8, 1, 3, 3), f32) * {row(), column()}; m @ {turned(v), reshape(turned(v), [1, 3, 3]), v[:, :, 1:], v * row()}
    sketch:
      dtype: f32
      shape: [1, 2, 2, 2]
      data: random
      inputs: {m: {shape: [1, 3, 3]}}
      functions:
        plain(v): conv2d(v, const(2, 2, 2, 2), [0, 0])
        depthwise(v): depthwise_conv2d(v, const(2, 2, 2, 1), 0)
        upsampling(v): transpose_conv2d(v, const(2, 2, 2, 2), 0, stride=[1, 1], out_pad=[0, -1, 0, -1])
        channels(): const(1, 1, 1, 2)
        relu(v): clamp(v, 0, inf)
        turned(v): transpose(v, [0, 2, 1])
        weights(): const(1, 3, 3)
        row(): const(1, 1, 3)
        column(): const(1, 3, 1)

  # A slice of an inner axis is a view with gaps, and a CONCAT's operands may be written into it.
  - name: views_with_gaps
    sketch:
      <<: *patterns
      inputs: {wide: {shape: [3, 3, 6]}, image: {shape: [1, 3, 3, 4]}, other: {shape: [1, 3, 3, 4]}}
      formulas: |
        v = {wide[:, :, 3:], reshape(input(3, 2, 9)[:, 1:], [3, 3, 3]), turned(wide[:, :, 1:4])}; {v @ y, y @ v, reduce_max(v, 2), v + y, concat(v, y, axis=2), gather(v, const(i32, 3, 2, range=[0, 2]))}
        v = -wide; v[:, :, :3] @ transpose(v[:, :, 3:], [0, 2, 1])
        {conv2d, depthwise_conv2d, max_pool2d, resize}(image[:, :, :, {0, 2}:][:, :, :, :2])
        v = {conv2d, max_pool2d, abs}(image); concat(v, {other, avg_pool2d(other)}, axis=3), conv2d(v)
        concat(concat(conv2d(image), abs(other), axis=3), max_pool2d(image), axis=3)
        v = {+x, reshape(x, [3, 3, 3]), x * 1, x[:, :], transpose(x, [0, 1, 2])}; {v + v, v * v, v - x, concat(v, v), (v, x)}
        c = const(); {+c, reshape(c, [27])}, {c, +c, c + x}

  # A computed tensor may be stored in the order that suits its producer, and its readers must not see that.
  - name: flattened_views
    sketch:
      <<: *patterns
      formulas: |
        v = reshape({turned(x + y), reverse(-x, 1), tile(abs(x[:1]), [3, 1, 1]), (input(3, 3, 4) * 2)[:, :, 1:]}, [1, 27, 1]); argmax(v, 1), v[:, 2:9], gather(v, [[7, 1]]), reverse(v, 1), pad(v), concat(v, v, axis=1)
        v = reshape(turned({x + y, x @ y}), {[27], [3, 9], [9, 3]}); argmax(v, 0), reduce_max(v, 0), v[1:3]
        v = turned(x + y); {argmax(v, 2), scatter(v, [[0], [1], [2]], z[:, :1]), v @ z, v + z, (v, reshape(v, [27]))}

  # Broadcasts are views with strides of zero, and an axis of size 1 may have any stride.
  - name: views_with_odd_strides
    sketch:
      <<: *patterns
      inputs: {u: {shape: [3, 3, 1, 3]}}
      formulas: |
        v = {tile(x[:, :1], [1, 3, 1]), tile(x[:1], [3, 1, 1]), tile(input(1, 1, 1), [3, 3, 3]), turned(x)}; scatter(v, [[0], [1], [2]], y[:, :1]), scatter(y, [[2, 0, 1], [0, 1, 2], [1, 2, 0]], v), argmax(v, 1), v + z
        f = {reduce_sum, reduce_max}; v = transpose(u, {[0, 2, 1, 3], [0, 1, 3, 2], [3, 2, 0, 1]}); f(f(v, 0), 1), f(f(v, 3), 2)

  # A scale for each channel must follow its axis through each operator that renumbers the axes.
  - name: scale_follows_its_axis
    sketch:
      <<: *patterns
      shape: [2, 3]
      formulas: |
        v = cast({input(i8), const(i8)}, f32) * {const(1, 3), const(2, 1)}; abs({reshape(v, [1, 2, 3]), reshape(v, [2, 1, 3]), reshape(v, [6]), transpose(v, [1, 0])})
        v = cast(input(i8, 1, 2, 3), f32) * const(1, 1, 3); abs({reshape(v, [2, 3]), v[:, :, 1:], concat(v, v, axis=2), gather(v, [[1]])})
        cast(reshape(x, {[1, 2, 3], [3, 2, 1]}) * const(1, 2, 1), i8)

  # The readers of a split's pieces are merged into one only if each piece has the same, and no other.
  - name: pieces_with_readers
    sketch:
      <<: *patterns
      shape: [2, 4, 2]
      functions:
        flat(v): reshape(v, [8])
        rows(v): reshape(v, [2, 4])
        turned(v): transpose(v, [1, 2, 0])
        swapped(v): transpose(v, [0, 2, 1])
        scaled(v): v * const(1, 1, 2)
        shifted(v): v + const(1, 2, 1)
        summed(v): reduce_sum(v, 1)
        largest(v): reduce_max(v, 2)
        product(v): v @ const(2, 2, 2)
      formulas: |
        a = x[:, :2]; b = x[:, 2:]; {(flat(a), rows(a), flat(b), rows(b)), (flat(a), rows(b)), (flat(a), flat(b), abs(b)), (rows(a), rows(b), x + y)}
        a = x[:, :2]; b = x[:, 2:]; {(turned(a), swapped(a), swapped(b), turned(b)), (turned(a), swapped(b)), (turned(a), turned(b), a)}
        a = x[:, :2]; b = x[:, 2:]; {(scaled(a), shifted(a), scaled(b), shifted(b)), (scaled(a), scaled(a) * 2, scaled(b)), (summed(a), largest(a), summed(b), largest(b)), (product(a), product(b), b @ a)}
        a = x[:, :2]; b = x[:, 2:]; {(a + b, b - a), (scaled(a) + b, scaled(b)), a * (b * 2) * 2, concat(scaled(b), scaled(a), b, axis=1)}
        v = x @ const(2, 2, 6); a = v[:, :, :2]; b = v[:, :, 2:4]; c = v[:, :, 4:]; turned(a), swapped(b), {turned(c), reshape(c, [16])}

  # A residual sum may be formed in the buffer of its addend only if nothing reads that later.
  - name: residual_is_read_later
    sketch:
      <<: *patterns
      inputs: {image: {shape: [1, 3, 3, 2]}}
      formulas: |
        s = {x, -x}; r = s + {s @ const(), relu(s @ const()) @ const(), y @ s, s * y, turned(s), relu(s)}; {r * s, (r, +s)}
        s = {image, -image}; r = {conv2d(s), relu(depthwise_conv2d(s)), conv2d(relu(conv2d(s))), max_pool2d(s)} + s; concat(relu(r), s, axis=3)
        s = -x; r = s + s @ const(); t = r + r @ const(); t + {s, r}
        a = x @ const(); b = a + y @ const(); b, a + z @ const()

  # The result takes the place of an input, whose other elements it reads.
  - name: updated_in_place
    sketch:
      dtype: f32
      shape: [1, 4, 4]
      data: random
      within: update
      inputs: {i: {dtype: i32, values: [[2, 0]]}}
      functions:
        turned(v): transpose(v, [0, 2, 1])
        changed(v): "{v, scatter(v, i, y[:, :2]), v * 2}"
      formulas: |
        v = changed(x); {v + reverse(v, 1), v * turned(v), reverse(v, 2), turned(v) * 1, concat(v[:, :1], v[:, :3], axis=1), v - v[:, :1], v - reduce_sum(v, 2), v @ v, gather(v, [[1, 0, 3, 3]])}
        scatter(x, i, {gather(x, [[0, 0]]), gather(x, i) * 2, x[:, :2], x[:, 1:3] + 1, y[:, :2]})
        {x + y, scatter(x, i, y[:, :2])}, {x * z, reshape(x, [16]), x[:, 1:], +x, turned(x)}
        {y, x + y}, {x - y, +x}
        x + y @ z, concat(x[:, 2:], y[:, :2], axis=1)
        s = scatter(x, i, y[:, :2]); scatter(s, [[1]], z[:, :1]), {s + 1, gather(s, i)}

  # Runtimes have a kernel of its own for each usual window, and choose by several arguments at once.
  - name: usual_window
    matrix:
      dtype: [f32, i8]
      formulas:
        convolution: |
          k = {1, 3, 5}; s = {1, 2}; d = {1, 2}; p = {0, 2}; conv2d(x, const(4, k, k, 4), pad=[p, p, p, p], stride=[s, s], dilation=[d, d])
          conv2d(x, const(4, 3, 3, 4), pad={[1, 1, 1, 1], [0, 2, 2, 0]}, stride={[1, 1], [2, 2], [1, 2]})
          conv2d(x, {const(4, 7, 7, 4), const(4, 1, 3, 4), const(4, 3, 1, 4), const(4, 1, 7, 4)}, pad=[0, 0, 0, 0], stride={[1, 1], [2, 2]})
          conv2d(input(1, 9, 9, 3), const(8, 3, 3, 3), [0, 1, 2, 3, 4, 5, 6, 7], pad=[1, 1, 1, 1], stride=[2, 2])
        depthwise: |
          k = {3, 5}; s = {1, 2}; d = {1, 2}; p = {0, 1}; depthwise_conv2d(x, const(k, k, 4, 1), pad=[p, p, p, p], stride=[s, s], dilation=[d, d])
          s = {1, 2}; d = {1, 2}; depthwise_conv2d(x[:, :, :, :2], const(3, 3, 2, 2), [0, 1, 2, 3], pad=[1, 1, 1, 1], stride=[s, s], dilation=[d, d])
        transposed: |
          k = {1, 2, 3, 4}; s = {1, 2, 3}; transpose_conv2d(input(1, 3, 3, 4), const(4, k, k, 4), stride=[s, s], out_pad=[0, 0, 0, 0])
          k = {3, 4}; transpose_conv2d(input(1, 3, 3, 4), const(4, k, k, 4), stride=[2, 2], out_pad={[-1, -1, -1, -1], [-1, 0, -1, 0], [0, 1, 0, 1]})
        pool: |
          f = {max_pool2d, avg_pool2d}; k = {3, 5}; s = {1, 2}; p = {0, 1}; f(x, kernel=[k, k], stride=[s, s], pad=[p, p, p, p])
          f = {max_pool2d, avg_pool2d}; {f(x, kernel=[2, 2], stride=[2, 2], pad=[0, 1, 0, 1]), f(x, kernel=[3, 3], stride=[3, 3], pad=[0, 0, 0, 0]), f(x, kernel=[1, 1], stride=[2, 2], pad=[0, 0, 0, 0]), f(x, kernel=[9, 9], stride=[1, 1], pad=[0, 0, 0, 0]), f(input(1, 8, 8, 4), kernel=[2, 2], stride=[2, 2], pad=[0, 0, 0, 0]), f(input(1, 8, 8, 4), kernel=[3, 3], stride=[2, 2], pad=[0, 1, 0, 1])}
    sketch: {shape: [1, 9, 9, 4], data: random}

  - name: usual_sizes
    sketch:
      dtype: f32
      shape: [1, 4, 4, 2]
      data: random
      functions:
        scaled(n, d, offset, border): resize(x, [n, d, n, d], [offset, offset], [border, border], {NEAREST_NEIGHBOR, BILINEAR})
      formulas: |
        {scaled(4, 2, -1, 1), scaled(6, 2, -2, 2), scaled(8, 2, -3, 3), scaled(2, 4, 1, -1), scaled(6, 4, -1, 1), scaled(7, 3, 0, 0), scaled(2, 1, 0, 1), scaled(1, 2, 0, -1), scaled(1, 3, 0, 0)}
        m = {1, 4, 5}; k = {1, 8}; n = {1, 4, 17}; input(1, m, k) @ const(1, k, n)
        transpose(input(2, 3, 4, 5), {[0, 2, 1, 3], [0, 1, 3, 2], [0, 3, 1, 2], [0, 2, 3, 1], [1, 0, 2, 3], [3, 2, 1, 0], [2, 3, 0, 1], [1, 2, 3, 0], [3, 0, 1, 2], [1, 0, 3, 2]})
