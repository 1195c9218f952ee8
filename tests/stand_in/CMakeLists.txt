# Scenarios over a do-nothing runtime, for calls that no installable runtime can make succeed: those
# newer than HIP 7.2, and those on mipmapped, external and graphics memory.

if(NOT available_runtimes OR ${primary}_major LESS 7)
  return()
endif()

add_null_runtime(stand_in_hip runtime_libraries.cpp runtime_objects.cpp)
foreach(name stand_in_calls stand_in_launches)
  add_program_for(${primary} ${name} NO_HIP SOURCES ${name}.cpp LINK scenario_main stand_in_hip)
  add_test(NAME ${name} COMMAND scenario_driver ${primary} ${name})
endforeach()
