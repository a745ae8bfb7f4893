name: crossings
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - mold
  # Libraries
  - qt6-main=6.11
  - qt6-charts=6.11
  - libgl-devel
  - libboost-devel
  - capnproto
  - lz4-c
  - xxhash
  - cli11
  - tomlplusplus
  - indicators
  # What scripts and exports run on
  - python=3.13
  - cloudpickle
  - numpy
  - ffmpeg
  - font-ttf-opensans
  - font-ttf-source-code-pro
  # Checks
  - clang-tools
  - ruff
  - mypy
  - pytest
