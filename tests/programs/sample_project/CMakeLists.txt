# A user's project, which tests/e2e/ci_runs.cpp configures on its own against an installed hipcheck.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  return()
endif()
cmake_minimum_required(VERSION 3.22)
project(sample NONE)

find_package(hipcheck 0.1 REQUIRED)
get_target_property(MEMORYCHECK_COMMAND hipcheck::hipcheck LOCATION)
set(MEMORYCHECK_TYPE CudaSanitizer)
include(CTest)

add_executable(job IMPORTED)
set_target_properties(job PROPERTIES IMPORTED_LOCATION ${JOB})
add_test(NAME memcheck_clean COMMAND job)
add_test(NAME memcheck_buggy COMMAND job overrun leak)
hipcheck_add_test(NAME function_clean OPTIONS --detect-leaks=0 COMMAND job leak)
hipcheck_add_test(NAME function_buggy COMMAND job overrun)
