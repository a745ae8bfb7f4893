# Each folder is a target, and may include only those that it links to, as .ci/layers.py checks.
function(layer name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  file(GLOB schemas CONFIGURE_DEPENDS ${name}/*.capnp)
  if(schemas)
    capnp_generate_cpp(generated headers ${schemas})
    set_source_files_properties(${generated} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  add_library(${name} STATIC ${sources} ${generated})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  if(NOT name STREQUAL base)
    target_precompile_headers(${name} REUSE_FROM base)
  endif()
endfunction()

# Boost's definitions would keep the other layers from sharing the precompiled header.
layer(base PRIVATE $<LINK_ONLY:Boost::json> PkgConfig::lz4 PkgConfig::pcre2 PkgConfig::xxhash)
target_include_directories(base PUBLIC .)
target_precompile_headers(base PRIVATE
  <algorithm> <chrono> <condition_variable> <filesystem> <format> <fstream> <functional> <generator> <map> <memory>
  <mutex> <optional> <ranges> <set> <span> <string> <thread> <unordered_map> <variant> <vector>)
file(CONFIGURE OUTPUT base/locations.h @ONLY CONTENT [[
#define CROSSINGS_VERSION "@PROJECT_VERSION@"
#define CROSSINGS_ENVIRONMENT "@CMAKE_PREFIX_PATH@"
#define CROSSINGS_SOURCE "@PROJECT_SOURCE_DIR@"
]])

layer(trace PUBLIC base PRIVATE CapnProto::capnp-json Boost::headers PkgConfig::xxhash)
layer(eventlog PUBLIC trace PRIVATE simdjson::simdjson Snappy::snappy PkgConfig::unpacking)
layer(analysis PUBLIC trace eventlog PRIVATE Boost::json)
layer(lesson PUBLIC analysis PRIVATE Boost::json tomlplusplus::tomlplusplus)
layer(data PUBLIC base PRIVATE Boost::json PkgConfig::xxhash)
layer(heap PUBLIC base PRIVATE data Boost::headers OpenSSL::Crypto)
layer(codec PUBLIC data heap PRIVATE Arrow::arrow_shared Boost::headers ICU::uc)
layer(expr PUBLIC data PRIVATE codec ICU::uc OpenSSL::Crypto PkgConfig::xxhash)
layer(plan PUBLIC expr)
layer(binder PUBLIC plan)
layer(optimizer PUBLIC plan)
layer(planner PUBLIC plan PRIVATE optimizer)
layer(workbench PUBLIC heap trace PRIVATE codec Boost::serialization CapnProto::capnp)
layer(cluster PUBLIC data heap trace PRIVATE codec CapnProto::capnp)
layer(bridge PUBLIC data trace)
layer(exec PUBLIC cluster bridge plan PRIVATE codec Boost::serialization Boost::json Parquet::parquet_shared)
layer(session PUBLIC trace PRIVATE binder optimizer planner exec codec eventlog workbench Boost::json)


