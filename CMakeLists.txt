cmake_minimum_required(VERSION 3.22)
project(hipcheck VERSION 0.1.0 DESCRIPTION "Memory checker for HIP programs" LANGUAGES C CXX ASM)

option(HIPCHECK_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(HIPCHECK_WERROR "Treat compiler warnings as errors" OFF)
set(HIPCHECK_BUNDLE "" CACHE PATH "Libraries to ship and load instead of the system's; see scripts/package")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)

add_library(hipcheck_warnings INTERFACE)
target_compile_options(hipcheck_warnings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${HIPCHECK_WERROR}>:-Werror>)

# A static library of code that may be loaded into someone else's process.
function(hipcheck_add_layer name)
  add_library(${name} STATIC ${ARGN})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections -ftls-model=initial-exec)
  target_link_libraries(${name} PRIVATE hipcheck_warnings PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# Sets `result` to the folders that hold these headers.
function(hipcheck_find_headers result)
  foreach(header IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER HIPCHECK_${header} folder)
    find_path(${folder} ${header} REQUIRED)
    list(APPEND folders ${${folder}})
  endforeach()
  set(${result} ${folders} PARENT_SCOPE)
endfunction()

add_subdirectory(base)
add_subdirectory(report)
add_subdirectory(validators)
add_subdirectory(intercept)
include(scripts/cmake/packaging.cmake)

if(HIPCHECK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
