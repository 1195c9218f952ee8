find_package(nlohmann_json REQUIRED)

set(runtime_rows "")
foreach(runtime IN LISTS runtimes)
  set(preload "")
  if(TARGET softhsa)
    set(preload "$<TARGET_SONAME_FILE:softhsa>")
  elseif(NOT HIPCHECK_GPU_ARCH AND NOT ${runtime}_missing)
    set(${runtime}_missing "the CPU device needs the HSA headers (Debian: libhsa-runtime-dev)")
  endif()
  set(cache "")
  # With its own glibc, a runtime finds the cache by RPATH: no system program could preload it.
  if(TARGET ${runtime}_comgr_cache AND NOT ${runtime}_loader)
    set(cache "$<TARGET_SONAME_FILE:${runtime}_comgr_cache>")
  endif()
  string(APPEND runtime_rows "{\"${runtime}\", \"${${runtime}_missing}\", ${${runtime}_major}, "
    "${${runtime}_minor}, \"${${runtime}_library_dir}\", \"${preload}\", \"${cache}\", "
    "\"${${runtime}_loader}\"},\n")
endforeach()
file(GENERATE OUTPUT runtime_rows.inc CONTENT "${runtime_rows}")

add_library(harness STATIC process.cpp report.cpp runtime.cpp scenario_list.cpp)
target_include_directories(harness PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(harness PRIVATE
  HIPCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HIPCHECK_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(harness PUBLIC -O0)
target_link_libraries(harness PUBLIC GTest::gtest PRIVATE hipcheck_warnings nlohmann_json::nlohmann_json)

# What every end-to-end test runs.
add_custom_target(system_under_test)
foreach(target hipcheck_preload hipcheck_command softhsa)
  if(TARGET ${target})
    add_dependencies(system_under_test ${target})
  endif()
endforeach()
add_dependencies(harness system_under_test)

add_executable(scenario_driver scenario_driver.cpp)
target_link_libraries(scenario_driver PRIVATE hipcheck_warnings harness)

add_library(scenario_main STATIC scenario_main.cpp scenario_crash.cpp)
target_link_libraries(scenario_main PRIVATE hipcheck_warnings test_program_flags)
