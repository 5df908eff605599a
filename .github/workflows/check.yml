name: check

on: [push, pull_request]

permissions:
  contents: read

jobs:
  reproduce-and-test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os != 'Windows'
        run: make reproduce test
      # These are the README's commands for Windows, which has no make.
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          python -m pip install --constraint constraints.txt --editable ".[dev]"
          nnbench reproduce
          pytest --numprocesses 2
      - uses: actions/upload-artifact@v4
        with:
          name: reproduction-${{ matrix.os }}
          path: |
            results/README.md
            results/figures
