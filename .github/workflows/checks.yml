name: checks

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # a vulnerability can be found in code that has not changed

permissions:
  contents: read

jobs:
  checks:
    name: checks, without the gauntlet
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
      - run: echo "::warning title=Gauntlet skipped::The acceptance suite is kept outside this repository, and does not run here."
      - run: .ci/run --no-gauntlet

  vulnerabilities:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
      - run: go run golang.org/x/vuln/cmd/govulncheck@latest ./...
