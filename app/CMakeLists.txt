file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(crossings ${sources})
set_target_properties(crossings PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${CMAKE_PREFIX_PATH}/lib;$ORIGIN/../lib")
target_link_libraries(crossings PRIVATE session ui Boost::json CLI11::CLI11 indicators::indicators)
# RPATH rather than RUNPATH, so that a user's LD_LIBRARY_PATH cannot bring in another Qt.
target_link_options(crossings PRIVATE LINKER:--disable-new-dtags)
target_compile_options(crossings PRIVATE -Og)
