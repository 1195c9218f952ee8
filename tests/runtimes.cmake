# Finds the HIP runtimes to test on, and builds programs against each. See docs/testing.md.

set(HIPCHECK_HIP6_DIR "" CACHE PATH "A folder made by scripts/install-hip6")
set(HIPCHECK_GPU_ARCH "" CACHE STRING "Test on a real GPU of this kind, such as gfx90a")

set(rocm_hints $ENV{ROCM_PATH} /opt/rocm)
set(offload_arch gfx906) # what the CPU device claims to be
if(HIPCHECK_GPU_ARCH)
  set(offload_arch ${HIPCHECK_GPU_ARCH})
endif()

# A runtime is named after its major version. Its facts are in variables that start with the name.
set(runtimes hip5 hip6)
set(available_runtimes "")
foreach(fact hip5_major hip5_minor hip6_major hip6_minor)
  set(${fact} 0)
endforeach()
set(hip5_missing "HIP 5 is not installed (Debian: libamdhip64-dev and hipcc)")
set(hip6_missing "HIP 6 is not installed (scripts/install-hip6, then set HIPCHECK_HIP6_DIR)")

# The remaining arguments are the command that compiles a .hip file.
macro(add_runtime library include_dir)
  file(REAL_PATH ${library} versioned)
  string(REGEX MATCH "\\.so\\.([0-9]+)\\.([0-9]+)[^/]*$" suffix ${versioned})
  set(name hip${CMAKE_MATCH_1})
  set(${name}_major ${CMAKE_MATCH_1})
  set(${name}_minor ${CMAKE_MATCH_2})
  set(${name}_missing "")
  set(${name}_include_dir ${include_dir})
  set(${name}_compiler ${ARGN} --offload-arch=${offload_arch})
  cmake_path(GET versioned PARENT_PATH ${name}_library_dir)
  list(APPEND runtimes ${name})
  list(APPEND available_runtimes ${name})

  add_library(${name}_headers INTERFACE)
  target_include_directories(${name}_headers SYSTEM INTERFACE ${include_dir})
  target_compile_definitions(${name}_headers INTERFACE __HIP_PLATFORM_AMD__)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${name}_headers ${library})
  # conda's runtime needs its own, newer libstdc++, which the linker does not look at.
  target_link_options(${name} INTERFACE LINKER:--allow-shlib-undefined)
endmacro()

find_library(HIPCHECK_HIP_LIBRARY amdhip64 HINTS ${rocm_hints} PATH_SUFFIXES lib)
find_path(HIPCHECK_HIP_INCLUDE_DIR hip/hip_version.h HINTS ${rocm_hints} PATH_SUFFIXES include)
find_program(HIPCHECK_HIPCC hipcc HINTS ${rocm_hints} PATH_SUFFIXES bin)
if(HIPCHECK_HIP_LIBRARY AND HIPCHECK_HIP_INCLUDE_DIR AND HIPCHECK_HIPCC)
  add_runtime(${HIPCHECK_HIP_LIBRARY} ${HIPCHECK_HIP_INCLUDE_DIR} ${HIPCHECK_HIPCC})
endif()

find_program(HIPCHECK_CLANG clang++-19)
set(hip6_root ${HIPCHECK_HIP6_DIR}/hip)
if(HIPCHECK_HIP6_DIR AND hip6_missing)
  if(NOT EXISTS ${hip6_root}/include/hip/hip_version.h)
    set(hip6_missing "HIPCHECK_HIP6_DIR holds no HIP 6 headers")
  elseif(NOT HIPCHECK_CLANG)
    set(hip6_missing "HIP 6 kernels need clang++-19")
  else()
    add_runtime(${HIPCHECK_HIP6_DIR}/lib/libamdhip64.so ${hip6_root}/include
      ${HIPCHECK_CLANG} -x hip --hip-version=6.4.0 --hip-path=${hip6_root}
      --hip-device-lib-path=${hip6_root}/bitcode -isystem ${hip6_root}/include)
  endif()
endif()
list(REMOVE_DUPLICATES runtimes)

# compile_commands.json has no entries for .hip files, so scripts/lint reads their flags from here.
if(available_runtimes)
  list(GET available_runtimes -1 newest)
  cmake_path(GET ${newest}_include_dir PARENT_PATH hip_path)
  set(flags -xhip --cuda-host-only -nogpulib --hip-version=${${newest}_major}.${${newest}_minor}.0
    --hip-path=${hip_path} -std=c++20 -w -I${PROJECT_SOURCE_DIR})
  if(NOT hip_path STREQUAL /usr)
    list(APPEND flags -isystem${${newest}_include_dir})
  endif()
  list(JOIN flags "\n" flags)
  file(CONFIGURE OUTPUT hip_flags/compile_flags.txt CONTENT "${flags}\n")
endif()

# Test programs make mistakes on purpose, and leave the results of HIP calls to hipcheck.
add_library(test_program_flags INTERFACE)
set(program_flags -O0 -g -Wno-unused-result -Wno-unused-value -Wno-deprecated-declarations)
target_compile_options(test_program_flags INTERFACE ${program_flags})
target_include_directories(test_program_flags INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_program_flags INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# Compiles a .hip file with the runtime's own compiler into an object that `target` links.
function(add_hip_object target runtime source)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source STEM stem)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${stem}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS
    COMMAND ${${runtime}_compiler} -std=c++20 -fPIC -I${PROJECT_SOURCE_DIR}
      "$<TARGET_PROPERTY:hipcheck_warnings,INTERFACE_COMPILE_OPTIONS>" ${program_flags} -O1
      -Wno-unused-parameter -Wno-unused-command-line-argument ${ARGN}
      -MD -MF ${object}.d -c ${source} -o ${object}
    COMMENT "Building HIP object ${target}: ${stem}" VERBATIM)
  target_sources(${target} PRIVATE ${object})
endfunction()

# Builds target <runtime>_<name> as tests/<runtime>/<name>, or lib<name>.so there with SHARED.
# In LINK and OPTIONS, @RUNTIME@ stands for the runtime's name.
function(add_program_for runtime name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "SHARED;NO_HIP" "" "SOURCES;OPTIONS;LINK")
  set(target ${runtime}_${name})
  string(REPLACE @RUNTIME@ ${runtime} options "${arg_OPTIONS}")
  string(REPLACE @RUNTIME@ ${runtime} libraries "${arg_LINK}")
  if(arg_SHARED)
    add_library(${target} SHARED)
  else()
    add_executable(${target})
  endif()
  set(folder ${PROJECT_BINARY_DIR}/tests/${runtime})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
  foreach(source IN LISTS arg_SOURCES)
    if(source MATCHES "\\.hip$")
      add_hip_object(${target} ${runtime} ${source} ${options})
      set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
    else()
      target_sources(${target} PRIVATE ${source})
    endif()
  endforeach()
  # Options given here follow those of test_program_flags, and so override them.
  add_library(${target}_options INTERFACE)
  target_compile_options(${target}_options INTERFACE ${options})
  target_link_libraries(${target} PRIVATE hipcheck_warnings test_program_flags ${target}_options
    ${libraries} $<IF:$<BOOL:${arg_NO_HIP}>,${runtime}_headers,${runtime}>)
  # clang-tidy would otherwise read each file once per runtime.
  if(NOT runtime STREQUAL newest)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()
