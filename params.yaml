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

payload:
  # A copy of someone's build/payload folder, to use instead of building.
  path: ""
  # zig, ndk, or termux to compile on the phone.
  compiler: zig

# Results from elsewhere to analyse alongside: datasets, bundles' runs, CSV, other tools' output.
imports: []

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
  licence: CC-BY-4.0
  doi: ""
