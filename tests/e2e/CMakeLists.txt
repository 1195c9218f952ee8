# Each file here becomes one GoogleTest executable and one ctest test, e2e_<file>.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM topic)
  set(target e2e_${topic})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE hipcheck_warnings harness GTest::gtest_main)
  if(TARGET programs_${topic})
    add_dependencies(${target} programs_${topic})
  endif()
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES LABELS e2e TIMEOUT 600)
endforeach()

add_dependencies(e2e_rule_coverage scenarios)
add_dependencies(e2e_entry_points scenarios programs_routes)
add_dependencies(e2e_fail_closed programs_ci_runs)
