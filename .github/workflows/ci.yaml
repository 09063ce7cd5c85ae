name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}  # .ci/installs refuses a shallow checkout
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Add LLVM's apt repository, as Ubuntu has no MLIR 22
        run: |
          curl -fsS https://apt.llvm.org/llvm-snapshot.gpg.key | sudo tee /etc/apt/trusted.gpg.d/llvm.asc
          echo "deb https://apt.llvm.org/noble/ llvm-toolchain-noble-22 main" | sudo tee /etc/apt/sources.list.d/llvm.list
      - name: Keep compiled kernels and the driver's machine code between runs
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/tosa-harness
            ~/.cache/mesa_shader_cache
          # A key is saved only once, so each run has its own, and starts from the newest before it.
          key: caches-checks-${{ github.run_id }}
          restore-keys: caches-checks-
      - run: .ci/run

  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    outputs:
      matrix: ${{ steps.matrix.outputs.json }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.13", cache: pip}
      - run: pip install -e .
      - run: tosa-harness check
      - id: matrix
        run: |
          json=$(tosa-harness matrix --shards=2)
          echo "json=$json" >> "$GITHUB_OUTPUT"

  suite:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    env:
      TARGET: ${{ matrix.target }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.13", cache: pip}
      - run: pip install -e .
      - name: Keep compiled kernels and the driver's machine code between runs
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/tosa-harness
            ~/.cache/mesa_shader_cache
          # A key is saved only once, so each run has its own, and starts from the newest before it.
          key: caches-${{ matrix.target }}-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: caches-${{ matrix.target }}-${{ matrix.shard }}-
      - run: tosa-harness run --target="$TARGET" --shard="$SHARD" --results=results.jsonl
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ strategy.job-index }}
          path: results.jsonl
          overwrite: true

  report:
    needs: [plan, suite]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    env:
      MATRIX: ${{ needs.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.13", cache: pip}
      - run: pip install -e .
      - uses: actions/download-artifact@v4
        with: {pattern: "results-*", path: results}
      - name: Merge, and fail if a shard or a target is missing
        run: |
          mapfile -t targets < <(jq -r '.include[] | "--target=" + .target' <<< "$MATRIX")
          tosa-harness report results "${targets[@]}" --report=report.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with: {name: report, path: report.html, overwrite: true}
