# The parts that export no symbol, kept separate so that unit tests can link them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS stack/*.cpp thread/*.cpp)
hipcheck_add_layer(hipcheck_intercept ${sources})
target_link_libraries(hipcheck_intercept PUBLIC hipcheck_validators)

file(GLOB_RECURSE preload_sources CONFIGURE_DEPENDS *.cpp *.S)
list(REMOVE_ITEM preload_sources ${sources})
add_library(hipcheck_preload SHARED ${preload_sources})
set_target_properties(hipcheck_preload PROPERTIES
  OUTPUT_NAME hipcheck LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(hipcheck_preload PRIVATE -ftls-model=initial-exec -fno-plt)
target_link_libraries(hipcheck_preload PRIVATE hipcheck_intercept hipcheck_warnings)
# The program may carry another libstdc++, so hipcheck's is static and hidden.
target_link_options(hipcheck_preload PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:-z,nodelete LINKER:-z,defs
  LINKER:-z,now LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
