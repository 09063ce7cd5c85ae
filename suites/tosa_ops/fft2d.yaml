op: fft2d
cases:
  - name: a_shifted_impulse
    markers: smoke
    inputs:
      input_real: {dtype: f32, values: [[[0, 1, 0, 0]]]}
      input_imag: {dtype: f32, values: [[[0, 0, 0, 0]]]}
    attrs: {inverse: false}
    expect:
      output_real: {dtype: f32, values: [[[1, 0, -1, 0]]]}
      output_imag: {dtype: f32, values: [[[0, -1, 0, 1]]]}

  - name: the_inverse_is_not_scaled
    inputs:
      input_real: {dtype: f32, values: [[[1, 0, -1, 0]]]}
      input_imag: {dtype: f32, values: [[[0, -1, 0, 1]]]}
    attrs: {inverse: true}
    expect:
      output_real: {dtype: f32, values: [[[0, 4, 0, 0]]]}
      output_imag: {dtype: f32, values: [[[0, 0, 0, 0]]]}

  - use: builtin:fourier
    generate: {attrs: {inverse: false}}

  - name: inverse
    use: builtin:fourier
    generate: {attrs: {inverse: true}}

  - name: parts_differ
    use: builtin:refused
    matrix: {inverse: [false, true]}
    generate: {shapes: [[1, 2, 4], [1, 4, 2]], result: [1, 2, 4], attrs: {inverse: "{{ inverse }}"}}
