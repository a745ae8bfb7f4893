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
  - libarrow
  - icu
  - libparquet
  - openssl
  - lz4-c
  - xxhash
  - zstd
  - snappy
  - liblzf
  - libarchive
  - simdjson
  - cli11
  - tomlplusplus
  - indicators
  # What scripts and exports run on
  - python=3.13
  - cloudpickle
  - numpy
  - pandas<3
  - pyarrow
  - ffmpeg
  - font-ttf-opensans
  - font-ttf-source-code-pro
  # Checks
  - clang-tools=22
  - clang-22 # for the headers that clang-tidy needs
  - ruff
  - mypy
  - pytest
