# Every setting is here, so that `dvc exp run -S campaign.seed=1` can change any of them.
campaign:
  # Results are stored under this name and reused. Change it to measure afresh.
  # Keep the quotes, here and around a label: DVC cannot read a date without them.
  name: "first"
  # quick, full, a study such as perez2018, or the path of your own YAML file.
  suite: quick
  # host (this machine), adb (every attached phone), serials or termux: see docs/phones.md.
  targets: [host]
  # Any words for what sets this campaign apart. Campaigns with one condition are repeats.
  condition: ""
  # This study's other campaigns, to analyse in the same report and dataset.
  with: []
  # Exactly so many launches of each series, or null for the suite's.
  rounds: null
  # Decides the order of each round. A new seed measures again.
  seed: 0
  # How long to wait for a device whose connection dropped.
  patience_s: 30
  # Names of devices to leave out.
  retired: []
  # A dataset's zip, whose runs are taken as they are. The settings above then change nothing.
  from: ""

payload:
  # A copy of someone's build/payload folder, to use instead of building.
  path: ""
  # zig, ndk, or termux to compile on the phone.
  compiler: zig
  # What to build in advance. Empty for the attached phones'.
  abis: []

# Results from elsewhere to analyse alongside: datasets, bundles' runs, CSV, other tools' output.
imports: []
# A file that names their benchmarks and devices.
mapping: ""

# What the report calls each device, such as {pixel-7a-3f9c2e: "Pixel with the old battery"}.
labels: {}

report:
  # Figures and LaTeX tables for a screen, or for a paper's column or page.
  style: screen
  # The notebooks to run and show, in this order. Empty for all.
  sections: []

# How results/dataset is cited.
dataset:
  title: ""
  # Each as "Family, Given", or a group's name.
  authors: []
  description: ""
  keywords: []
  # Each a DOI or an address.
  paper: ""
  code: ""
  licence: CC-BY-4.0
  version: "1"
  doi: ""
