# null_hip passes for the primary runtime. null_hip7 passes for HIP 7, and needs HIP 6's headers:
#   hipcheck_program(batch_copies NO_HIP MIN_HIP 6 SOURCES batch_copies.cpp LINK null_hip7)
function(add_null_runtime name soversion posed_version)
  add_library(${name} SHARED errors.cpp graphs.cpp memory.cpp queries.cpp stubs.cpp ${ARGN})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME amdhip64 SOVERSION ${soversion}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE POSED_VERSION=${posed_version})
  target_link_libraries(${name} PRIVATE hipcheck_warnings ${primary}_headers)
endfunction()

add_null_runtime(null_hip 0 HIP_VERSION)
if(${primary}_major GREATER_EQUAL 6)
  add_null_runtime(null_hip7 7 70100000 hip7.cpp libraries.cpp lookup.cpp objects.cpp)
endif()
