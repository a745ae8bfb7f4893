cmake_minimum_required(VERSION 3.30)
project(Crossings VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# GCC 15 mistakes std::generator's own allocations for mismatched ones.
add_compile_options(-fPIC -pthread -Wall -Wextra -Wno-missing-field-initializers -Wno-mismatched-new-delete)

find_package(Boost REQUIRED COMPONENTS json serialization)
find_package(CapnProto REQUIRED)
find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Charts Svg Test Widgets)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_subdirectory(engine)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(bench)

enable_testing()
add_subdirectory(tests)
