# Python and the other tools that a build needs. ./reproduce uses this if one of them is missing.
# By hand: `conda env create -f environment.yml`, activate it, and run ./reproduce.
# The Python packages are pinned once, in requirements.txt, from which ./reproduce fills .venv.
name: cipherclock
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - openjdk=17
  - maven=3.9
  - rust=1.90
  - perl=5.32
  - make=4.4
