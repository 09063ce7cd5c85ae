op: rfft2d
cases:
  - name: half_of_the_spectrum
    markers: smoke
    inputs:
      input_real: {dtype: f32, values: [[[1, 2, 3, 4]]]}
    expect:
      output_real: {dtype: f32, values: [[[10, -2, -2]]]}
      output_imag: {dtype: f32, values: [[[0, 2, 0]]]}

  - use: builtin:fourier
