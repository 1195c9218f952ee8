# Scenarios over the do-nothing runtime, for calls that no installable runtime can make succeed.

if(TARGET null_hip7)
  foreach(name hip7_calls hip7_launches)
    add_program_for(${primary} ${name} NO_HIP SOURCES ${name}.cpp LINK scenario_main null_hip7)
    add_test(NAME ${name} COMMAND scenario_driver ${primary} ${name})
  endforeach()
endif()
