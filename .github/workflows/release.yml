name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno install --frozen
      - run: deno task test
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "v$(jq -r .version deno.json)" = "$GITHUB_REF_NAME"
      - name: Compile every target
        run: |
          for target in {x86_64,aarch64}-unknown-linux-gnu {x86_64,aarch64}-apple-darwin x86_64-pc-windows-msvc; do
            deno task compile --target "$target" --output "release/rereview-$target"
          done
          cp dist/rereview.js release/
          (cd release && sha256sum rereview* > SHA256SUMS)
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release/
          if-no-files-found: error

  run:
    needs: build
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
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - name: Run the main job
        shell: bash
        env:
          PROGRAM: release/${{ matrix.program }}
        run: chmod +x "$PROGRAM" && sh scripts/smoke.sh "$PROGRAM"

  publish:
    needs: run
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
