# Builds the release from nothing and tries its wheels. A tag also gets a draft, for the owner to publish.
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
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - name: Install the tools for APKs
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends aapt android-framework-res apksigner zipalign
      - name: Build
        run: |
          . scripts/environment.sh
          python scripts/release.py "$RUNNER_TEMP/release"
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: ls "$RUNNER_TEMP/release/cipherclock-${GITHUB_REF_NAME#v}"-*.whl
      - name: Measure from the wheels, with an empty cache
        env:
          CIPHERCLOCK_CACHE: ${{ runner.temp }}/empty
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install "$RUNNER_TEMP"/release/*.whl
          "$RUNNER_TEMP/venv/bin/python" scripts/smoke.py --suite scripts/smoke/linux.yaml --out runs/wheels
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: ${{ runner.temp }}/release
  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Attach the files to a draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." ./*
