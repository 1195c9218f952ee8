# The assertions are static: this fails to build if intercept/abi differs from a runtime's headers.

foreach(runtime IN LISTS available_runtimes)
  add_program_for(${runtime} abi NO_HIP SOURCES constants.cpp layouts.cpp)
  add_test(NAME ${runtime}_abi COMMAND ${runtime}_abi)
endforeach()

if(NOT available_runtimes)
  return()
endif()

# Sets `result` to those of the remaining files that hold `pattern`, so that files are free to move.
function(files_holding result pattern)
  set(found "")
  foreach(file IN LISTS ARGN)
    file(STRINGS ${file} lines REGEX "${pattern}" LIMIT_COUNT 1)
    if(lines)
      list(APPEND found ${file})
    endif()
  endforeach()
  if(NOT found)
    message(FATAL_ERROR "No file of the product holds ${pattern}")
  endif()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/intercept/*.h)
get_target_property(sources hipcheck_preload SOURCES)
files_holding(export_header "define HIPCHECK_EXPORT\\(" ${headers})
files_holding(table_header "define HIPCHECK_ENTRY_POINTS\\(" ${headers})
files_holding(decoders "\\(HIPCHECK_EXPORT\\)" ${sources})
add_compile_definitions(EXPORT_HEADER="${export_header}" ENTRY_POINT_TABLE_HEADER="${table_header}")

# Each runtime's declarations become constants, so the decoders are compiled once for all of them.
set(includes "")
set(each "")
set(written "")
foreach(runtime IN LISTS available_runtimes)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/${runtime}_signatures.h)
  add_program_for(${runtime} write_signatures NO_HIP SOURCES write_signatures.cpp)
  string(MAKE_C_IDENTIFIER ${runtime} namespace)
  add_custom_command(OUTPUT ${header} DEPENDS ${runtime}_write_signatures
    COMMAND ${runtime}_write_signatures ${namespace} ${header} VERBATIM)
  list(APPEND written ${header})
  string(APPEND includes "#include \"${header}\"\n")
  string(APPEND each " X(${namespace}, __VA_ARGS__)")
endforeach()
file(CONFIGURE OUTPUT declared_signatures.h CONTENT "${includes}#define FOR_EACH_RUNTIME(X, ...)${each}\n")

# Nothing uses the decoders here, so the compiler and the linker drop them without generating code.
add_executable(abi_decoders every_decoder.cpp ${decoders} ${written})
target_precompile_headers(abi_decoders PRIVATE decoders.h)
target_include_directories(abi_decoders PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
  $<TARGET_PROPERTY:hipcheck_preload,INCLUDE_DIRECTORIES>)
target_compile_definitions(abi_decoders PRIVATE $<TARGET_PROPERTY:hipcheck_preload,COMPILE_DEFINITIONS>)
target_compile_options(abi_decoders PRIVATE -Og -g0 -w -ffunction-sections -fdata-sections)
target_link_options(abi_decoders PRIVATE LINKER:--gc-sections)
set_target_properties(abi_decoders PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME abi_decoders COMMAND abi_decoders)
