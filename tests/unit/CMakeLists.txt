# Each folder here becomes one GoogleTest executable, unit_<folder>, and one ctest test.

find_package(rapidcheck REQUIRED)

hipcheck_subfolders(folders)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  set(target unit_${folder})
  add_executable(${target} ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE HIPCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising test bodies costs more time than it saves.
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(
    ${target} PRIVATE hipcheck_warnings GTest::gmock_main rapidcheck
                      $<TARGET_NAME_IF_EXISTS:hipcheck_intercept> hipcheck_validators hipcheck_report)
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES LABELS unit TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
  include(${folder}/extra.cmake OPTIONAL)
endforeach()

target_link_libraries(unit_report PRIVATE hipcheck_postmortem harness)
