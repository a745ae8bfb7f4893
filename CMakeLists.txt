cmake_minimum_required(VERSION 3.30)
project(Crossings VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Most of a file's time goes on headers and templates that its neighbours share, so a few are compiled as one.
# Private names must therefore differ within a target.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 5)
# GCC 15 mistakes std::generator's own allocations for mismatched ones.
add_compile_options(-fPIC -pthread -Wall -Wextra -Wno-missing-field-initializers -Wno-mismatched-new-delete)
add_compile_options(-Wno-subobject-linkage) # it takes a file in a group for a header

find_package(Arrow REQUIRED)
find_package(Boost REQUIRED COMPONENTS json serialization)
find_package(CapnProto REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(indicators REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Parquet REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Charts Svg Test Widgets)
find_package(simdjson REQUIRED)
find_package(Snappy REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(unpacking REQUIRED IMPORTED_TARGET libarchive liblzf libzstd)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_subdirectory(engine)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(bench)

install(TARGETS crossings)
install(DIRECTORY resources/ engine/python DESTINATION share/crossings PATTERN __pycache__ EXCLUDE)
install(FILES packaging/crossings.desktop DESTINATION share/applications)
install(FILES packaging/crossings.xml DESTINATION share/mime/packages)
install(FILES resources/crossings.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES LICENSE DESTINATION share/licenses/crossings)

enable_testing()
add_subdirectory(tests)
