# Scenarios over the do-nothing runtime, for calls that no installable runtime can make succeed.

if(TARGET null_hip7)
  add_program_for(${newest} hip7_calls NO_HIP SOURCES hip7_calls.cpp LINK scenario_main null_hip7)
  add_test(NAME hip7_calls COMMAND scenario_driver ${newest} hip7_calls)
endif()
