# postBuild adds prefwidgets and the rest of what it needs.
name: prefwidgets
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu
  - numpy>=2.1
  - scipy>=1.16
  - pandas>=2.2.3
  - pip
