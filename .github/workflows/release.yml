# Builds the command for each platform when a tag such as v0.2.0 is pushed, and attaches it to that tag's release.
# Archives are named hotshard-TARGET-vVERSION, and hold a folder of that name, as `cargo binstall` expects.
# The wheels and npm packages are attached too. Nothing is sent to a registry.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    env:
      RUSTUP_TOOLCHAIN: stable
      TARGET: ${{ matrix.target }}
      NAME: hotshard-${{ matrix.target }}-${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install a C compiler for musl, which the allocator needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the command, its wheel and its npm packages
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          python3 -m pip install --constraint .ci/requirements.txt maturin
          flags=(--release --target "$TARGET")
          # A static binary runs with either C library.
          if [ "$RUNNER_OS" = Linux ]; then flags+=(--compatibility manylinux2014 musllinux_1_1); fi
          packaging/build dist "${flags[@]}"
      - name: Check that it is the tag's version, and that it runs
        run: |
          binary="target/$TARGET/release/hotshard"
          test "$("$binary" --version)" = "hotshard ${GITHUB_REF_NAME#v}"
          "$binary" compare scenarios/orders-by-day.toml --json > "$RUNNER_TEMP/result.json"
          if [ "$RUNNER_OS" = Linux ]; then file "$binary" | grep -E 'static(ally|-pie) linked'; fi
      - name: Check that the wheel and the npm packages install and run
        working-directory: ${{ runner.temp }}
        run: |
          python3 -m pip install --no-index "$GITHUB_WORKSPACE"/dist/*.whl
          test "$(hotshard --version)" = "hotshard ${GITHUB_REF_NAME#v}"
          echo '{}' > package.json
          npm install --offline --ignore-scripts "$GITHUB_WORKSPACE"/dist/*.tgz
          test "$(node_modules/.bin/hotshard --version)" = "hotshard ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          # Every target makes the npm package that has no binary, and the release needs one.
          if [ "$TARGET" != x86_64-unknown-linux-musl ]; then rm "dist/hotshard-${GITHUB_REF_NAME#v}.tgz"; fi
          mkdir "$NAME"
          cp README.md LICENSE "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/hotshard.exe" "$NAME"
            7z a "dist/$NAME.zip" "$NAME"
          else
            cp "target/$TARGET/release/hotshard" "$NAME"
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  playground:
    uses: ./.github/workflows/playground.yml

  publish:
    needs: [build, playground]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum hotshard-* hotshard.html > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes hotshard-* hotshard.html SHA256SUMS
