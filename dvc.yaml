stages:
  # Its output persists, since DVC would delete a payload there before params.yaml is checked.
  build:
    cmd: cipherclock stage build
    deps:
      - device_payloads
      - pipelines/cipherclock/build
      - pipelines/suites
    params:
      - params.yaml:
    outs:
      - build/payload:
          cache: false
          persist: true

  # Always runs, because DVC cannot know which devices are attached. It measures only what the
  # store lacks, and data/raw persists so that pulled runs are adopted and not deleted.
  measure:
    cmd: cipherclock stage measure
    always_changed: true
    deps:
      - build/payload
    outs:
      - data/raw:
          persist: true
      - campaign.lock:
          cache: false
          persist: true

  tidy:
    cmd: cipherclock stage tidy
    deps:
      - data/raw
      - data/published
      - pipelines/cipherclock
    params:
      - params.yaml:
    outs:
      - data/tidy

  results:
    cmd: cipherclock stage results
    deps:
      - build/payload
      - data/tidy
      - analysis/cipherstats
      - pipelines/cipherclock
    outs:
      - data/results
      - results/plots/template.json
    metrics:
      - results/metrics.json
    plots:
      - results/plots/times.json:
          template: results/plots/template.json
          x: size_bytes
          y: time_ns

  # The built-in notebooks and each notebooks/*.py. Outputs persist, as it runs only what changed.
  notebooks:
    # Python orders a set by this seed, and output must repeat.
    cmd: env PYTHONHASHSEED=0 cipherclock stage notebooks
    deps:
      - data/tidy
      - data/results
      - notebooks
      - analysis/cipherstats
      - pipelines/cipherclock
    params:
      - params.yaml:
    outs:
      - results/notebooks:
          persist: true
      - results/figures:
          persist: true
      - results/tables:
          persist: true
      - results/paper/numbers.tex

  dataset:
    cmd: cipherclock stage dataset
    deps:
      - build/payload
      - data/raw
      - data/tidy
      - data/results
      - notebooks
      - analysis/cipherstats
      - pipelines/cipherclock
    params:
      - params.yaml:
    outs:
      - results/dataset

  report:
    cmd: cipherclock stage report
    deps:
      - data/tidy
      - data/results
      - results/notebooks
      - results/dataset
      - analysis/cipherstats
      - pipelines/cipherclock
    params:
      - params.yaml:
    outs:
      - results/report
