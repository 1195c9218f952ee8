# The preloaded library built under ThreadSanitizer and under AddressSanitizer, each linked into the
# hostile programs, over the do-nothing runtime. tests/e2e/sanitized.cpp runs them.
if(NOT TARGET null_hip)
  return()
endif()

set(sources without_hooks.cpp)
foreach(layer hipcheck_base hipcheck_report hipcheck_validators hipcheck_intercept hipcheck_preload)
  get_target_property(layer_sources ${layer} SOURCES)
  list(APPEND sources ${layer_sources})
endforeach()
# The sanitizers must own the heap.
list(FILTER sources EXCLUDE REGEX
  "/intercept/(hooks/(address_sanitizer|.*_hooks?|private_heap)|process/(bus_errors|next_functions))")

file(GLOB program_sources CONFIGURE_DEPENDS ../programs/hostile/modes/*.cpp)

foreach(sanitizer thread address)
  set(library hipcheck_${sanitizer}_sanitized)
  add_library(${library} SHARED ${sources})
  target_include_directories(${library} PRIVATE $<TARGET_PROPERTY:hipcheck_report,INCLUDE_DIRECTORIES>)
  target_compile_definitions(${library} PRIVATE $<TARGET_PROPERTY:hipcheck_base,COMPILE_DEFINITIONS>)
  target_compile_options(${library} PRIVATE -Og -w -ftls-model=initial-exec PUBLIC -fsanitize=${sanitizer})
  target_link_options(${library} PUBLIC -fsanitize=${sanitizer})
  target_precompile_headers(${library} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/common_headers.h>")

  add_executable(hostile_${sanitizer} ${program_sources})
  target_link_libraries(hostile_${sanitizer} PRIVATE test_program_flags ${primary}_headers
    -Wl,--no-as-needed ${library} null_hip)
  set_target_properties(${library} hostile_${sanitizer} PROPERTIES
    CXX_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(e2e_sanitized hostile_${sanitizer})
endforeach()
