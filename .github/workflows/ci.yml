name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  bootstrap:
    name: ${{ matrix.task }} on ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest] # the app needs the glibc that it was built on, or a later one
        python: ["3.13"]
        task: [test, app]
        include:
          - { os: ubuntu-latest, python: "3.11", task: test }
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install OpenGL, which Windows lacks without a GPU
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v4
      - name: Install ffmpeg, so that the app's trial makes a video
        if: runner.os == 'Linux' && matrix.task == 'app'
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends ffmpeg
      - run: python packaging/bootstrap.py ${{ matrix.task }}
      - name: Pack the app, keeping its links and permissions
        if: matrix.task == 'app'
        run: tar -czf stepmotion-${{ runner.os }}-${{ runner.arch }}.tar.gz -C dist stepmotion
      - if: matrix.task == 'app'
        uses: actions/upload-artifact@v4
        with:
          name: stepmotion-${{ runner.os }}-${{ runner.arch }}
          path: stepmotion-*.tar.gz
          compression-level: 0
