if(NOT available_runtimes)
  return()
endif()
add_subdirectory(null_runtime)

# Callers as users build them: optimised, without frame pointers.
add_library(benchmark_flags INTERFACE)
target_compile_options(benchmark_flags INTERFACE -O2 -g1 -fomit-frame-pointer)
target_include_directories(benchmark_flags INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(benchmark_flags INTERFACE hipcheck_warnings ${primary}_headers Threads::Threads)

add_library(benchmark_kernels STATIC)
add_hip_object(benchmark_kernels ${primary} kernels.hip -g0)
set_target_properties(benchmark_kernels PROPERTIES LINKER_LANGUAGE CXX)

add_library(benchmark_code OBJECT worker.cpp workloads.cpp)
add_library(benchmark_code_asan OBJECT EXCLUDE_FROM_ALL worker.cpp workloads.cpp)
target_compile_options(benchmark_code_asan PUBLIC -fsanitize=address)
target_link_options(benchmark_code_asan PUBLIC -fsanitize=address)
set_target_properties(benchmark_code_asan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# One worker for each pair of code and runtime; scripts/benchmark builds them all.
add_custom_target(benchmarks)
add_dependencies(benchmarks system_under_test)
set(null_library null_hip)
set(real_library ${primary})
foreach(variant "" _asan)
  target_link_libraries(benchmark_code${variant} PUBLIC benchmark_flags)
  foreach(runtime null real)
    set(worker worker_${runtime}${variant})
    add_executable(${worker} EXCLUDE_FROM_ALL)
    target_link_libraries(${worker} PRIVATE benchmark_code${variant} benchmark_kernels ${${runtime}_library})
    add_dependencies(benchmarks ${worker})
  endforeach()
endforeach()

set(device "")
if(TARGET softhsa)
  set(device $<TARGET_SONAME_FILE:softhsa>)
endif()
file(GENERATE OUTPUT setup.json CONTENT
  "{\"hip\": \"${${primary}_major}.${${primary}_minor}\", \"device\": \"${device}\"}\n")

add_subdirectory(reports)
