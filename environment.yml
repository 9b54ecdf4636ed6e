# Create it from the root of a clone: conda env create -f environment.yml
name: osmlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - .
