# Every route on real Android, with bionic and the real NDK. The results are of kind `emulated`.
name: Emulator
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  smoke:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Android that the Java payloads serve, and a recent one.
          - {api: 26, compiler: zig}
          - {api: 35, compiler: zig}
          - {api: 35, compiler: ndk}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: ~/.cache/cipherclock
          key: emulator-${{ matrix.compiler }}-${{ hashFiles('device_payloads/**', 'pipelines/cipherclock/build/**') }}
          restore-keys: emulator-${{ matrix.compiler }}-
      - name: Install the tools, and let the emulator use KVM
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends aapt android-framework-res apksigner zipalign
          sudo chmod a+rw /dev/kvm
          . scripts/environment.sh
      - name: Measure every library over every route
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          arch: x86_64
          # The runner sets ANDROID_NDK_HOME. This action starts a new shell for each line.
          script: >-
            .venv/bin/python scripts/smoke.py --suite scripts/smoke/android.yaml
            --target adb --compiler ${{ matrix.compiler }} --out runs/emulator
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: emulator-${{ matrix.api }}-${{ matrix.compiler }}
          path: runs/emulator
