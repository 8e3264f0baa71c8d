name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  DENO_VERSION: 2.9.6

jobs:
  # Every executable holds this same program, so there is no release without it.
  bundle:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - run: deno install --frozen
      - run: deno task test
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "v$(jq -r .version deno.json)" = "$GITHUB_REF_NAME"
      - run: mkdir release && cp dist/rereview.js LICENSE NOTICES.txt release/
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: release/
          if-no-files-found: error

  # A failure here fails the workflow, and holds back no file of the release.
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - name: Install the GNU tools with which the tests make their files
        if: runner.os == 'macOS'
        run: |
          for formula in coreutils findutils gnu-sed; do
            brew install "$formula"
            echo "$(brew --prefix "$formula")/libexec/gnubin" >> "$GITHUB_PATH"
          done
      - run: deno install --frozen
      - run: deno task test

  # Each is built and run on its own system, and is released only if it works there.
  executable:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, program: rereview-x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, program: rereview-aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, program: rereview-x86_64-apple-darwin }
          - { runner: macos-15, program: rereview-aarch64-apple-darwin }
          - { runner: windows-2025, program: rereview-x86_64-pc-windows-msvc.exe }
    runs-on: ${{ matrix.runner }}
    env:
      PROGRAM: release/${{ matrix.program }}
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - run: deno install --frozen
      - run: deno task compile --output "$PROGRAM"
      - run: sh scripts/smoke.sh "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.program }}
          path: ${{ env.PROGRAM }}
          if-no-files-found: error

  publish:
    needs: [bundle, executable]
    if: ${{ !cancelled() && needs.bundle.result == 'success' && github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: cd release && sha256sum rereview* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
