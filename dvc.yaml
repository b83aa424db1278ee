stages:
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

  tidy:
    cmd: cipherclock stage tidy
    deps:
      - data/raw
      - data/published
      - pipelines/cipherclock
    params:
      - params.yaml:
    outs:
      - data/tidy:
          cache: false

  # To add a notebook of your own to the pipeline and the report, name it in this list.
  notebook:
    foreach:
      - overview
      - throughput
      - time_against_size
      - jni
      - heat
      - time_of_day
      - energy
      - app_costs
      - audit
      - by_hand
      - perez2018
      - salkanovic2021
      - saraiva2019
      - ometov2021
      - oulehla
    do:
      cmd: cipherclock stage notebook ${item}
      deps:
        - data/tidy
        - notebooks/${item}.py
        - analysis/cipherstats
        - pipelines/cipherclock/report/notebook.py
      outs:
        - results/notebooks/${item}.ipynb:
            cache: false
        - results/figures/${item}:
            cache: false
        - results/tables/${item}:
            cache: false

  # Simulation only, so that new measurements never make it run again.
  validation:
    cmd: cipherclock stage notebook validation
    deps:
      - notebooks/validation.py
      - analysis/cipherstats
      - pipelines/cipherclock/report/notebook.py
    outs:
      - results/notebooks/validation.ipynb:
          cache: false
      - results/figures/validation:
          cache: false
      - results/tables/validation:
          cache: false

  report:
    cmd: cipherclock stage report --dataset results/dataset/dataset.zip
    deps:
      - build/payload
      - data/tidy
      - results/notebooks
      - results/dataset
      - analysis/cipherstats
      - pipelines/cipherclock
    params:
      - params.yaml:
    outs:
      - results/report:
          cache: false
      - results/tables/summary.csv:
          cache: false
      - results/tables/size_model.csv:
          cache: false
      - results/tables/comparison.csv:
          cache: false
      - results/tables/ratios.csv:
          cache: false
      - results/tables/fleet.csv:
          cache: false
      - results/tables/findings.csv:
          cache: false
      - results/tables/recommendations.csv:
          cache: false
      - results/tables/recommendations_for_all.csv:
          cache: false
      - results/tables/recommendations_by_energy.csv:
          cache: false
      - results/tables/index.csv:
          cache: false

  dataset:
    cmd: cipherclock stage dataset
    deps:
      - data/raw
      - data/published
      - analysis/cipherstats
      - pipelines/cipherclock
    params:
      - params.yaml:
    outs:
      - results/dataset:
          cache: false
