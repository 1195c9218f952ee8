# Programs and libraries that tests/e2e/<topic>.cpp runs, listed in <topic>/CMakeLists.txt.

# hipcheck_program(NAME [SHARED] [NO_HIP] SOURCES ... [OPTIONS ...] [LINK ...] [MIN_HIP major])
# builds it once per runtime; see add_program_for. NO_HIP keeps the headers but does not link HIP.
function(hipcheck_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" MIN_HIP "")
  foreach(runtime IN LISTS available_runtimes)
    if(NOT arg_MIN_HIP OR ${runtime}_major GREATER_EQUAL arg_MIN_HIP)
      add_program_for(${runtime} ${name} ${arg_UNPARSED_ARGUMENTS})
      add_dependencies(programs_${topic} ${runtime}_${name})
    endif()
  endforeach()
endfunction()

hipcheck_subfolders(topics)
foreach(topic IN LISTS topics)
  add_custom_target(programs_${topic})
  add_subdirectory(${topic})
endforeach()
