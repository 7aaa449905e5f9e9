name: CI

on:
  push:
    branches: [main, mainnet, testnet]
  pull_request:
    branches: [main]
  workflow_call:

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    # Debian, because Ubuntu's Chromium is a snap.
    container:
      image: node:20-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: bash .ci/run

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
      - run: make check-deploy
      - run: sudo env "PATH=$PATH" make check-install
      - run: docker build -f deploy/Dockerfile -t basalt . && docker run --rm basalt config check
