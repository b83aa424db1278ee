# The arm64 payloads on a real ARM CPU. It is a server's, so the results are of kind `host`.
name: ARM
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  smoke:
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: ~/.cache/cipherclock
          key: arm-${{ hashFiles('device_payloads/**', 'pipelines/cipherclock/build/**') }}
          restore-keys: arm-
      - name: Measure every library
        run: |
          . scripts/environment.sh
          python scripts/smoke.py --suite scripts/smoke/linux.yaml --out runs/arm
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: arm
          path: runs/arm
