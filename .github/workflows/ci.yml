name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/fleettop-ci
          key: tools-${{ runner.arch }}-${{ hashFiles('.ci/tools') }}
      - name: Allow the namespaces that seal the end-to-end tests
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/fleettop-ci
          key: tools-macos-${{ runner.arch }}-${{ hashFiles('.ci/tools') }}
      - run: .ci/run-macos
