# The action, tried on this repository's own examples.
name: Key design

on:
  pull_request:
    paths: [scenarios/order-history.toml, scenarios/hot-index.toml, action.yml, .github/action/**]

permissions:
  contents: read
  pull-requests: write

jobs:
  hotshard:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./
        with:
          scenarios: |
            scenarios/order-history.toml
            scenarios/hot-index.toml
