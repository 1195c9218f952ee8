# A library that passes for the primary runtime. More sources may follow the name.
function(add_null_runtime name)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.cpp)
  add_library(${name} SHARED ${sources} ${ARGN})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE hipcheck_warnings ${primary}_headers)
endfunction()

add_null_runtime(null_hip)
