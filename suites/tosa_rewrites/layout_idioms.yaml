# Layout operators, reductions and indexing, three or more together. Tensors are cubes where a wrong
# axis must pass for the right one, and have unequal sides where a wrong size must show.
cases:
  - name: layouts
    matrix:
      formulas:
        # A transpose sinks through each operator to meet its inverse, or something that is nearly so.
        transposes_sink: |
          back({pad(turned(x), [1, 0, 0, 2, 0, 0], 0), tile(turned(x), [2, 1, 1]), turned(x)[1:, :, :2], reverse(turned(x), 0), reduce_min(turned(x), 1), cast(turned(x), f16), gather(turned(x), const(i32, 3, 3, range=[0, 2]))})
          back({concat(turned(x), y, axis=0), concat(turned(x), const(), axis=2), concat(turned(x), turned(y), turned(z), axis=1), concat(turned(x), back(y), axis=1), concat(turned(x), turned(x), axis=0)})
          back(select({input(bool), turned(input(bool)), const(bool, 1, 1, 3)}, turned(x), {y, turned(y), row()}))
          back({turned(x) > row(), maximum(turned(x), turned(y)[:1]), abs(turned(x)) ** const(1, 3, 1), turned(x) - reduce_max(turned(x), 2), (turned(x) + row()) * column(), abs(turned(x) - y)})
          c = {row(), const()}; back(turned(x) * c), {y + c, turned(back(y) + c), back(turned(y) + c)}
          c = row(); back((turned(x) * c) + c)
          t = turned(x); u = abs(t); back(u + t), {u, reduce_sum(u, 0), turned(u)}
          {turned(x) + turned(y), turned(x) + back(y), turned(x) + x, turned(x) - turned(x), turned(x) * reshape(input(3), [1, 1, 3]), turned(x) + tile(row(), [3, 3, 1])}
          turned(x), {back(x), turned(abs(x)), transpose(x, [0, 2, 1])}
          reshape({reduce_sum, reduce_max}(reduce_sum(turned(x), 0), 1), [3])
          transpose(reshape(reduce_sum(x, {0, 1}), [3, 3]), [1, 0])
          turned({reduce_sum(x, 1), tile(x[:1], [3, 1, 1]), tile(x[:, :1], [1, 2, 2]), x[:1] + y[:, :1], x[:1, :1] * y, concat(x, y, axis=0), pad(x, [1, 0, 0, 2, 0, 0], 0)})
          v = concat(turned(x), turned(y), axis=2); back(v[:, :, :2]), back(v[:, :, 2:])
          turned(reshape(cast(turned(x), f16), [3, 3, 3]))
          v = turned(x); back(v[:1]), {back(v[1:]), v[1:]}
        reshapes_sink: |
          v = reshape(x, {[9, 3], [3, 9]}); {reduce_sum(v, 0), reduce_max(v, 1), v[1:], v[:, 1:], pad(v, [1, 0, 0, 0], 0), pad(v, [0, 0, 0, 1], 0), reverse(v, 0), tile(v, [2, 1]), concat(v, v, axis=0), argmax(v, 0)}
          v = reshape(x, {[1, 3, 3, 3], [3, 1, 3, 3]}); {reduce_sum(v, 1), reduce_max(v, 2), v[:, :, 1:], pad(v, [1, 0, 1, 0, 0, 0, 0, 0], 0), tile(v, [2, 2, 1, 1]), argmax(v, 1), concat(v, v, axis=1)}
          reshape({reshape(x, [9, 3]) + const(1, 3), reshape(x, [9, 3]) * const(9, 1), reshape(x, [3, 9]) + const(1, 9), reshape(x, [9, 3]) - input(9, 3), abs(reshape(x, [27]))}, [3, 3, 3])
          v = abs(reshape(x, [9, 3])); reshape(v, [3, 3, 3]), reduce_sum(v, 0)
          reshape({x + row(), x * column(), x[:1] + y, tile(x[:1], [3, 1, 1]), tile(x[:, :, :1], [1, 1, 3]), pad(x[:2], [0, 1, 0, 0, 0, 0], 0), pad(x[:, :, :2], [0, 0, 0, 0, 1, 0], 0)}, {[3, 9], [9, 3]})
          reshape({x[:, :1], x[:, :, 1:2], reduce_sum(x, 1)}, {[3, 3], [9]})
          reshape(x[:1], [3, 3, 1]) + {reshape(y[:1], [3, 1, 3]), y, reshape(y[:, :1], [3, 3, 1])}
          reshape(reduce_sum(x, {0, 2}), {[3, 1, 3], [3, 3, 1]}) + y
          x - reshape(reshape(reduce_max(x, {1, 2}), [3, 3]), [1, 3, 3])
          reshape(concat(reshape(x, [3, 9]), reshape(y, [3, 9]), axis={0, 1}), {[6, 3, 3], [3, 3, 6], [3, 6, 3]})
          reshape(concat(reshape(x, [3, 3, 3, 1]), reshape(y, [3, 3, 3, 1]), axis=3), [3, 3, 6])
          concat(reshape(x, [1, 3, 9]), reshape(input(9, 3), [1, 3, 9]), axis={0, 2})
          reshape(x[:1], [9]), reshape(x[1:2], [9]), reshape(x[2:], {[9], [3, 3]})
          reshape(x[:, :, :1], [3, 3]), reshape(x[:, :, 1:2], [3, 3])
          reshape(reshape(x[:1, :1, :1], []) + 1, [1, 1, 1]) * y
        pads: |
          p = pad(x, [0, 0, 1, 0, 0, 2], {0, 2}); {p * const(3, 4, 5), p + input(3, 4, 5), p * const(1, 1, 5), p - 2, 2 - p, p * p, -p, p > 0, exp(p), reciprocal(p), maximum(p, 3), cast(p, i8), clamp(p, 1, 6), abs(p - 3)}
          {add, mul, sub}(pad(x, [0, 0, 1, 0, 0, 0], {0, 2}), pad(y, {[0, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 0]}, 0))
          pad(x, [0, 0, 0, 3, 0, 0], 0) + pad(y, [0, 0, 3, 0, 0, 0], {0, 1})
          {reduce_sum, reduce_max, reduce_min, reduce_product, argmax}(pad(x, [1, 0, 0, 0, 0, 1], {0, 2}), {0, 1})
          pad({x + 2, x * 2, -x, exp(x), clamp(x, 1, 6), tile(x[:1], [3, 1, 1]), concat(x, y, axis=1), reverse(x, 1)}, [0, 0, 1, 0, 0, 0], 0)
          pad(pad(x, [1, 0, 0, 1, 0, 0], {0, -0.0, nan}), [0, 2, 1, 0, 0, 0], 0)
          pad(pad(x, [1, 0, 0, 1, 0, 0], 1)[1:, 1:], [0, 1, 0, 0, 0, 0], {0, 1})
          {abs, exp, turned}(pad(x, [1, 1, 1, 1, 1, 1], 0))[1:-1, 1:-1, :-2]
          pad(x, [1, 1, 1, 1, 1, 1], 0)[{0, 1}:, 2:, :1]
          pad({x[1:], x[:2], x[:, 1:2]}, [1, 0, 0, 0, 0, 0], 0)
          concat(pad(x, [0, 0, 1, 0, 0, 0], 0), pad(y, {[0, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 0]}, {0, 1}), axis={0, 1})
          concat(const(3, 1, 3, values={0, 1}), pad(x, [0, 0, 1, 0, 0, 0], 0), axis=1)
          reverse(pad(x, [1, 2, 0, 1, 0, 0], 0), 0), tile(pad(y, [1, 0, 0, 0, 0, 0], 0), [2, 1, 1])
          select(pad(input(bool, 2, 3, 3), [1, 0, 0, 0, 0, 0], {0, 1}), pad(x[1:], [1, 0, 0, 0, 0, 0], 2), y)
          gather(pad(x, [0, 0, 1, 1, 0, 0], 2), {input(i32, 3, 5, range=[0, 4]), const(i32, 3, 5, range=[0, 4])})
        slices: |
          {x + row(), x * column(), x - y[:1], maximum(x, const()), select(input(bool, 1, 3, 1), x, y), tile(x, [2, 2, 1]), tile(x[:1], [3, 1, 1]), reverse(x, 0), reduce_sum(x, 2), argmax(x, 0), x - reduce_max(x, 1)}[1:, 1:2]
          reverse(reverse(x, 0), 1)[1:, :2], reverse(reverse(y, 0)[:2], 0), reverse(z[1:], 0)
          x[1:, :2][1:, :, 1:][:, 1:], y[:, 1:][:, :, 1:][1:]
          v = x[1:]; v[1:], v[:, 1:], v + 1
          v = concat(x, y, z[:1], axis=0); {v[2:4], v[3:6, 1:], v[1:], v[:-1], (v[:3], v[3:]), (v[:2], v[2:6], v[6:]), concat(v[3:], v[:3], axis=0), concat(v[:2], v[2:6], axis=0), abs(v)[3:6], turned(v)[:, :, 3:6]}
          concat(x, y, axis=1)[1:, {0, 3}:][:, :3]
          concat(x[:1], x[1:, {0, 1}:][:, :2][:, :1] * y[:2], axis=0)
          concat(x[:1, :2], x[1:, 1:], axis=0), concat(y[:1], y[2:], axis=0), concat(z[:1], z[1:2], axis=0)
          concat(x[1:], x[:1], axis=0) + x, concat(y[-1:], y, y[:1], axis=0)
          r = concat(x[1:], x[:1], axis=0); {concat(r[1:], r[:1], axis=0), r[1:], concat(r[:, 1:], r[:, :1], axis=1)}
          concat(x[2:], x[1:2], x[:1], axis={0, 1}), concat(y[:1], y[1:2], y[2:], axis={1, 2})
          concat(x[:1], y[:1], x[2:], axis=0)[{0, 1}:2]
          {add, sub, maximum}({add, mul}(x[:1], x[1:2]), {x[2:], x[1:2]})
          x[:1] + x[1:2], y[1:] - y[:-1], z[:1] * z[2:]
          concat(x[:1] + 1, x[1:] + {1, 2, row()}, axis=0), concat(abs(y[:1]), y[1:], axis=0)
          concat(x[:, :, :1] * y[:, :, 1:2], x[:, :, 1:2] * y[:, :, :1], axis=2)
          abs(x[:1]), abs(x[1:2]), {abs(x[2:]), -x[2:], abs(x[1:])}
          x[:2], x[1:], x[:, 1:]
          reshape(transpose(reshape(x, [3, 3, 1, 3]), [0, 2, 1, 3]), [3, 9])[{0, 1}:, :7]
          v = abs(x); argmax(concat(v, -v, axis=2), 2)
          v = x + y; v[:1], {v[2:], reduce_sum(v, 0)}
          concat(x, y, axis=1), concat(x, y, axis={1, 2})[:, :, :2], concat(y, x, axis=1)
          v = concat(x, y, axis=1); concat(v, v[:, :{2, 4}], axis=1)
        concats_and_tiles: |
          concat(x, y, axis=1) * {const(1, 6, 1), row(), 2}
          concat(x, y, axis=2) - {const(1, 1, 6), column(), const(3, 3, 6)}
          concat(x, y[:1], axis=0) + {concat(y, x[:1], axis=0), concat(y[:1], x, axis=0), const(4, 3, 3)}
          concat(x, y, axis=0) - concat(y, z, axis=0), select(input(bool, 6, 1, 1), concat(x, y, axis=0), 0)
          concat({x + row(), x - y, 2 - x, x * y[:1], cast(input(f16), f32), x[:1] + y}, {z + row(), z - y, cast(input(i8), f32)}, axis=2)
          {reduce_sum, reduce_product, argmax}(concat(x, y[:1], z, axis=0), {0, 1})
          concat(reduce_sum(x, 0), {reduce_sum(y, 0), reduce_max(y, 0), reduce_sum(y[1:], 0)}, axis={0, 1})
          reverse(concat(x, y[:1], axis=0), {0, 1}), concat(reverse(x, 0), reverse(y, 0), axis=0)
          concat(concat(x, y, axis=0), concat(z, x, axis=0), axis={0, 1})[1:]
          v = concat(x, y, axis=0); concat(z, v, axis=0), {v, concat(v, z, axis=0)}
          concat(x, x, {x, y}, x, axis={0, 2}), concat(z[:1], z[:1], axis={0, 1})
          concat(const(), const(), x, const(values=0), const(values={0, 1}), axis=1)
          {tile(x[:1], [3, 1, 1]), tile(x[:1, :1], [3, 2, 1]), tile(x, [2, 1, 1])} * {2, row(), y[:1, :1]}
          tile(x[:1], [3, 1, 1]) - {tile(y[:1], [3, 1, 1]), tile(y[:, :1], [1, 3, 1])}
          tile(x[:2], [3, 1, 1]) + {tile(y, [2, 1, 1]), input(6, 3, 3)}
          select(tile(input(bool, 1, 3, 3), [3, 1, 1]), x[:1], {y[:1], y})
          {reduce_sum, reduce_max, reduce_product}({tile(x[:1], [3, 2, 1]), x[:1] + const(3, 1, 1, values=0), x[:1] * const(3, 1, 1, values=1)}, 0)
          tile(tile(x[:1], [2, 1, 1])[:, 1:], [1, 2, 1]), reverse(tile(y, [2, 1, 1]), 0), tile(turned(tile(z[:1], [2, 1, 1])), [2, 1, 1])
          tile(x[:1], [3, 1, 1]), tile(x[:1], [1, 3, 1])
          reduce_sum(tile(x[:1, :1], [3, 1, 1]), 1) * 1
        reductions: |
          {reduce_sum, reduce_max, reduce_product}({x * row(), x + row(), x * y[:1], -x, 2 - x, exp(x), x * x, x + y}, 2)
          {reduce_max, argmax}({x * column(), abs(x), reciprocal(x), x * 0, cast(x, i8), tanh(x * 90), maximum(x, 1), clamp(x, -1, 1)}, 2)
          f = {reduce_sum, reduce_max}; {f(x, 2) + f(y, 2), f(x, 2) - f(x, 1), maximum(f(x, 2), f(y, 2)), f(x, 2) * f(y, 2), f(f(x, 2) + y, 2), f(abs(f(x, 2)), 1), f(f(x, 2) * column(), 1), f(turned(f(x, 2)), 2), f(f(f(x, 2), 0), 1)}
          reduce_sum(x, 2), {reduce_sum(x, 1), reduce_max(x, 2), reduce_sum(x * x, 2)}
          reduce_max(x, 2), argmax(x, {1, 2})
          reduce_sum(x, 2) * {0.33333334, 0.3333, row(), column()}, reduce_sum(y, 2) / {3, 2}
          reduce_sum(reduce_sum(x, 2) * 0.33333334, {1, 2}) * 0.33333334
          reduce_sum({pad(x, [0, 0, 0, 0, 0, 1], 0), x[:, :, 1:], x + 2, concat(x, y[:, :, :1], axis=2)}, 2) * 0.25
          {reduce_sum, reduce_max, reduce_product}({x[:, :1], x[:, :1] * column(), reduce_min(x, 1), select(input(bool), x, 0), select(input(bool, 3, 1, 3), x, y)}, 1)
          -{reduce_max, reduce_min, reduce_sum}({-x, x * -2}, 1)
          {log(reduce_product(x * x, 2)), exp(reduce_sum(log(x), 2)), log(reduce_sum(exp(x * 30), 2)), reduce_sum(abs(x), 2), abs(reduce_max(x, 2)), clamp(reduce_sum(x, 2), 0, 1)}
          {reduce_all, reduce_any}({x > 0, x > y[:, :, :1], x == reduce_max(x, 1)}, 2), reduce_max(x, 2) > 0
          2 - argmax(reverse(floor(x * 0.5), 2), 2), argmax(-floor(y * 0.5), 2)
          v = floor(x * 0.5); {reduce_min, reduce_max}(select(v == reduce_max(v, 2), [[[0, 1, 2]]], 3, i32), 2)
        indexing: |
          i = {index(), const(i32, 3, 3, range=[0, 2])}; gather({x + column(), x * row(), x + y[:1], turned(x), reverse(x, 1), tile(x[:1], [3, 1, 1]), tile(x[:, :1], [1, 3, 1]), concat(x[:, :1], y[:, 1:], axis=1)}, i)
          v = gather(x, index()); {v[1:], v[:, 1:], v[:, :, 1:], v + column(), reduce_sum(v, 1), turned(v), reverse(v, 1), v + gather(y, index()), concat(v, gather(x, index()), axis=2)}
          i = index(); {gather(x, i) + gather(y, i), concat(gather(x, i), gather(y, i), axis=1), gather(x, 2 - i), gather(x, reverse(i, 1)), gather(x, transpose(i, [1, 0])), gather(input(3, 4, 3), i + 1), gather(input(3, 4, 3)[:, 1:], i), gather(x, i[:, 1:])}
          gather(x, minimum(maximum(input(i32, 3, 6, range=[-2, 4]), {0, 1}), {2, 1}))
          i = input(i32, 3, 6, range=[-3, 2]); gather(x, select(i < 0, i + 3, i))
          gather({const(values=2), const(), x[:, :1]}, const(i32, 3, 4, values=0))
          gather(x[:1], {[[0, 1]], [[2]], [[0, 2]], [[2, 1]], [[0, 1, 2, 2]], [[0, 0, 1, 1, 2, 2]], [[0, 1, 2, 0, 1, 2]], [[1, 2, 0]]})
          concat(gather(x[:1], [[1]]), gather(x[:1], [[{0, 2}]]), axis=1)
          gather(gather(x[:1], [[1, 2, 0]]), {[[1, 2, 0]], [[2, 0, 1]], [[0, 0]]})
          gather(const(i32, values=[[[0], [1], [{2, 5}]]]), input(i32, 1, 5, range=[0, 2]))
          gather(x, argmax(y, 2))
          {gather(const(), index()) + gather(const(), index()) + z, gather(const(), index()) * 2}
          i = {places(), [[2, 0], [0, 1], [1, 2]]}; u = y[:, :2]; {scatter(x, i, gather(x, i) + u), scatter(x, i, gather(z, i)), scatter(const(values=0), i, u) + x, scatter(const(values=1), i, u) * x, scatter(x, i, 0), scatter(x, i, u) * column(), abs(scatter(abs(x), i, u))}
          s = scatter(x, places(), y[:, :2]); {s[:, :1], reduce_sum(s, 1), turned(s), (s, x + 1), s - x, gather(s, index()), s + reverse(s, 1), scatter(s, [[0], [0], [0]], z[:, :1])}
          a = x[:1]; u = y[:1]; scatter(scatter(a, [[0, 1]], u[:, :2]), {[[0, 1]], [[1, 0]], [[1, 2]]}, z[:1, :2])
          a = x[:1]; scatter(scatter(a, [[0, 1]], y[:1, :2]), {[[0]], [[2]]}, z[:1, :1])
          a = -x[:1]; scatter(a, [[1, 2]], {a[:, :2], a[:, 1:], gather(a, [[0, 0]])})
          scatter(x[:1], [[1, 2]], y[:1, :2])[:, {0, 1}:][:, :2]
          scatter({const(1, 3, 3), const(1, 3, 3, values=0)}, {[[2, 0, 1]], [[0, 1, 2]]}, {const(1, 3, 3), y[:1]})
          t = transpose(x, [0, 2, 1]); {transpose(scatter(t, places(), y[:, :2]), [0, 2, 1]), scatter(x, places(), transpose(y[:, :, :2], [0, 2, 1]))}
          scatter(const(values=0), places(), pad(y[:, :2, :2], [0, 0, 0, 0, 0, 1], {0, 1}))
          reshape(gather(reshape(x[:1, :1], [3, 1, 1]), const(i32, 3, 1, values=0)), [3])
          i = input(i32, 1, 1, values=1); {scatter(x[:1], i, y[:1, :1]), scatter(x[:1, :2], i, y[:1, :1])}
          k = const(i32, values=[[[0, 1, 2]]]); select({k > 0, k >= 1, k == 1, 1 > k, k + 1 > 2, 2 - k > 0, k * 2 > 2, k > transpose(k, [0, 2, 1]), k >= transpose(k, [0, 2, 1])}, x, {y, 0})
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      functions:
        turned(v): transpose(v, [1, 2, 0])
        back(v): transpose(v, [2, 0, 1])
        row(): const(1, 1, 3)
        column(): const(1, 3, 1)
        index(): input(i32, 3, 3, range=[0, 2])
        places(): input(i32, values=[[2, 0], [0, 1], [1, 2]])

  # Each chain of a reshape and transposes, with the permutation and the shapes varied in turn.
  - name: regrouping
    sketch:
      dtype: [f32, i8]
      shape: [2, 4, 6]
      data: random
      vary: [attributes]
      formulas: |
        transpose(reshape(transpose(x, [0, 2, 1]), [2, 2, 3, 4]), [0, 3, 1, 2])
        transpose(reshape(transpose(x, [2, 0, 1]), [6, 8]), [1, 0])
        transpose(reshape(transpose(x, [0, 2, 1]), [2, 1, 6, 4]), [0, 3, 1, 2])
        reshape(transpose(reshape(x, [2, 4, 2, 3]), [0, 2, 1, 3]), [4, 4, 3])
        reshape(transpose(reshape(x, [2, 4, 1, 6]), [0, 2, 1, 3]), [2, 4, 6])
        reshape(transpose(reshape(x, [2, 4, 3, 2]), [0, 1, 3, 2]), [2, 4, 6])
        reshape(transpose(reshape(x, [8, 6]), [1, 0]), [6, 2, 4])
        reshape(transpose(reshape(transpose(reshape(x, [8, 2, 3]), [0, 2, 1]), [8, 2, 3]), [0, 2, 1]), [2, 4, 6])
        transpose(reshape(x, [2, 4, 3, 2]), [2, 0, 1, 3])[1:2]
        transpose(reshape(x[:, :, 2:], [2, 4, 2, 2]), [0, 2, 1, 3])
        reshape(transpose(x[:1, :, :4], [0, 2, 1]), [4, 4])
        reshape(tile(reshape(x, [2, 1, 4, 6]), [1, 2, 1, 1]), [4, 4, 6])
        reshape(reduce_sum(reshape(x, [2, 4, 2, 3]), 2), [2, 12])
        reshape(reshape(x, [2, 4, 3, 2])[:, :, :, 1:], [2, 4, 3])
        reshape(pad(reshape(x, [2, 4, 6, 1]), [0, 0, 0, 0, 0, 0, 0, 1], 0), [2, 4, 12])
        transpose(pad(transpose(x, [2, 0, 1]), [1, 0, 0, 2, 0, 0], 0)[1:], [1, 2, 0])
        transpose(tile(transpose(x, [2, 0, 1]), [1, 2, 1]), [1, 2, 0])
        transpose(concat(transpose(x, [2, 0, 1]), transpose(y, [2, 0, 1]), axis=1), [1, 2, 0])
        reshape(transpose(reshape(reduce_max(transpose(x, [2, 0, 1]), 1), [6, 4]), [1, 0]), [24])

  # Patterns are often written for matrices or for images alone, and axes of size 1 have their own.
  - name: other_ranks
    sketch:
      dtype: f32
      shape: [3, 3]
      data: random
      inputs: {a: {shape: [3, 3, 3, 3]}, b: {shape: [3, 3, 3, 3]}, u: {shape: [1, 3, 1, 3]}, v: {shape: [3, 1, 3]}}
      functions:
        turned(m): transpose(m, [1, 0])
        first(m): transpose(m, [0, 3, 1, 2])
        last(m): transpose(m, [0, 2, 3, 1])
      formulas: |
        turned({turned(x) + const(1, 3), turned(x) - y, turned(x)[1:], turned(x)[:, :1], pad(turned(x), [1, 0, 0, 0], 0), concat(turned(x), turned(y), axis=0), tile(turned(x), [2, 1]), reverse(turned(x), 0), reduce_sum(turned(x), 0)})
        {x + turned(x), x - turned(x), concat(turned(x), turned(y), axis=1), reshape(turned(x), [1, 3, 3]) @ reshape(y, [1, 3, 3]), reshape(turned(x[:2]), [2, 3]), turned(tile(x[:1], [3, 1])), reshape(turned(x), [9])[2:6]}
        last({first(a) * const(1, 3, 1, 1), first(a) * const(1, 1, 1, 3), first(a) + input(1, 3, 1, 1), first(a) + b, first(a) - first(b), first(a) * reshape(const(3), [1, 3, 1, 1]), first(a) + reshape(x, [1, 1, 3, 3]), concat(first(a), b, axis=1), first(a)[:, 1:], tile(first(a), [1, 2, 1, 1]), reduce_sum(reduce_sum(first(a), 2), 3)})
        first({last(a) + const(1, 1, 1, 3), pad(last(a), [0, 0, 1, 0, 0, 0, 0, 2], 0), last(a)[:, :, :, 1:], concat(last(a), last(b), axis=3), reduce_max(last(a), 3), reverse(last(a), 3)})
        {argmax(last(a), 3), reshape(reduce_sum(reduce_sum(last(a), 1), 2), [3, 3]), reshape(first(a), [3, 27]), reshape(first(a), [3, 3, 9]), transpose(reshape(last(a), [3, 9, 3]), [0, 2, 1])}
        a[:, :1] * const(1, 3, 1, 1) + const(1, 3, 1, 1), b[:, :, :, :1] * const(1, 1, 1, 3) + const(1, 1, 1, 3)
        transpose(transpose(input(2, 2, 2, 2, 2), [0, 4, 1, 2, 3]) * {const(1, 2, 1, 1, 1), const(1, 1, 1, 1, 2)}, [0, 2, 3, 4, 1])
        t = transpose(u, {[0, 3, 1, 2], [2, 3, 0, 1], [1, 0, 3, 2]}); {reshape(t, [3, 3]), reshape(t, [9]), reduce_sum(t, 1), tile(t, [2, 1, 1, 1]), t + a, pad(t, [1, 0, 0, 0, 0, 0, 0, 0], 0)}
        t = reshape(u, {[3, 3], [3, 1, 3, 1], [1, 1, 3, 3]}); {reduce_sum(t, 1), t[:, :1], concat(t, t, axis=1), reverse(t, 1), argmax(t, 1)}
        reshape({reduce_sum(v, 0), v[1:2], tile(v, [1, 2, 1])[:, :1, :1], argmax(v, 2)}, [3])
        transpose(reshape(transpose(v, [2, 1, 0]), {[1, 3, 3], [3, 3, 1]}), {[0, 2, 1], [1, 0, 2]})
        transpose(abs(reshape(transpose(input(3, 3, 3), [0, 2, 1]), {[3, 1, 3, 3], [3, 3, 1, 3]})), {[0, 3, 1, 2], [0, 1, 3, 2], [0, 2, 3, 1]})
        concat(reshape(x[:1], [3]), reshape(x[1:2], [3]), reshape(x[2:], [3]), axis=0), concat(reshape(y[:, :1], [3]), reshape(y[:, 1:2], [3]), reshape(y[:, 2:], [3]), axis=0)
        concat(reshape(x[:, :1], [1, 3]), reshape(x[:, 1:2], [1, 3]), reshape(x[:, 2:], [1, 3]), axis={0, 1})
        w = input(2, 6); reshape(w[:, :2], [4]), reshape(w[:, 2:4], [4]), {reshape(w[:, :2], [2, 1, 2]), reshape(w[:, 4:], [4])}
        {reduce_max, reduce_sum}(concat(reshape(x, [1, 3, 3]), reshape(y, [1, 3, 3]), axis=0), {0, 1})

  # A slice whose start is computed, as front ends write it: a GATHER of limited indices.
  - name: computed_indices
    sketch:
      dtype: i32
      shape: [1, 8, 2]
      data: random
      inputs: {x: {range: [-99, 99]}, y: {shape: [1, 2, 2], range: [-99, 99]}}
      functions:
        run(start, last, offsets): minimum(maximum(input(values=[[start]]), 0), last) + [offsets]
        limited(last): minimum(maximum(input(values=[[-3, 0, 9, 2, 5, 7]]), 0), last)
      formulas: |
        gather(gather(x, run({1, 7}, 4, [0, 1, 2, 3])), run({0, 5}, 2, [0, 1]))
        gather(gather(x, limited(7)), limited(5))
        gather({x[:, 2:6], pad(x[:, :3], [0, 0, 1, 0, 0, 0], 5), concat(y, y, axis=1)}, limited(3))
        i = run({1, 7}, 4, [0, 1, 2, 3]); scatter(x, i, scatter(gather(x, i), run(1, 2, [0, 1]), y))
        gather(scatter(x, run(7, 6, [0, 1]), y), run({7, 5}, 6, [0, 1]))
        gather(const(), const(1, 8, range=[0, 7])) + {1, x}
        gather(input(1, 210, 1), cast(const(i8, values=[[-56, 3]]), i32) & 255)
        gather(x, {input(1, 8, range=[0, 15]) // 2, input(1, 8) & 7, cast(input(bool, 1, 8), i32)})
        {reduce_sum, reduce_max}({pad(x, [0, 0, 1, 0, 0, 0], 5), tile(x, [1, 2, 1]), x * -3, x + 3, x // 4, x >> 1, -x}, 1)
        reduce_sum(x, 1) // 8, cast(reduce_sum(cast(cast(x, i8), i32), 1), i8)

  # Pairs for which `pairs` finds no valid data, as the first result is an index, a shift or a divisor.
  - name: computed_operands
    markers: smoke
    sketch:
      dtype: i32
      shape: [1, 3, 2]
      data: random
      functions:
        order(type): input(type, values=[[2, 0, 1]])
        rescaled(type): rescale(order(i8), 1073741824, 30, 0, 0, type, per_channel=False)
      formulas: |
        scatter(x, {rescaled(i32), pad(input(values=[[2, 1]]), [0, 0, 1, 0], 0), -input(values=[[-2, 0, -1]]), argmax(input(f32, values=[[[1, 2, 3], [3, 2, 1], [1, 3, 2]]]), 2)}, y)
        {logical_left_shift, logical_right_shift, arithmetic_right_shift}(input(i8, 1, 3), rescaled(i8))
        input(1, 2) // argmax(input(f32, values=[[[1, 2, 3], [1, 3, 2]]]), 2)
