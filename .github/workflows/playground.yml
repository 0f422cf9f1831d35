# Builds the playground's one file as an artifact. The release workflow calls this, and attaches the file.
name: Playground

on:
  workflow_call:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Build
        env:
          RUSTUP_TOOLCHAIN: stable
        run: |
          rustup toolchain install stable --profile minimal
          web/build
      - uses: actions/upload-artifact@v7
        with:
          name: playground
          path: web/dist/hotshard.html
          if-no-files-found: error
