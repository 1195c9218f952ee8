# Each file here becomes one program and one ctest test per runtime: hip7.2_<file> and so on.

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hip)
add_custom_target(scenarios)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  foreach(runtime IN LISTS runtimes)
    if(runtime IN_LIST available_runtimes)
      add_program_for(${runtime} ${name} SOURCES ${source} LINK scenario_main)
      add_dependencies(scenarios ${runtime}_${name})
    endif()
    add_test(NAME ${runtime}_${name} COMMAND scenario_driver ${runtime} ${name})
    set_tests_properties(${runtime}_${name} PROPERTIES
      LABELS "scenarios;${runtime}" TIMEOUT 600 SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
