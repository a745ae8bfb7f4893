name: crossings
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx=16
  - cmake>=4.4
  - ninja
  - pkg-config
  - mold
  # Libraries
  - qt6-main=6.11 # the newest for which conda-forge has the charts
  - qt6-charts=6.11
  - libgl-devel
  - libboost-devel
  - capnproto
  - libarrow
  - icu
  - pcre2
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
  - python=3.13 # this and pandas are those of the Spark whose bytes we match
  - cloudpickle
  - numpy
  - pandas<3
  - pyarrow
  - python-pptx
  - sqlglot=28.10 # our dialect overrides parts of its parser
  - ffmpeg
  - font-ttf-opensans
  - font-ttf-source-code-pro
