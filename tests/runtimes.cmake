# Finds the HIP runtimes to test on, and builds programs against each.
# See docs/internals/testing.md.

set(HIPCHECK_HIP_DIRS "" CACHE STRING "A list of folders made by scripts/install-hip")
set(HIPCHECK_GPU_ARCH "" CACHE STRING "Test on a real GPU of this kind, such as gfx90a")

set(rocm_hints $ENV{ROCM_PATH} /opt/rocm)
set(offload_arch gfx906) # what the CPU device claims to be
if(HIPCHECK_GPU_ARCH)
  set(offload_arch ${HIPCHECK_GPU_ARCH})
endif()

# A runtime is named after its version, as in hip5.2. Its facts are in variables that start with the
# name. Of two with one name, the first counts.
set(available_runtimes "")

# `loader` is the dynamic linker of the runtime's own glibc, or empty if it runs on the system's.
# The remaining arguments are the command that compiles a .hip file.
macro(add_runtime library include_dir loader)
  file(REAL_PATH ${library} versioned)
  string(REGEX MATCH "\\.so\\.([0-9]+)\\.([0-9]+)[^/]*$" suffix ${versioned})
  set(name hip${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
  if(NOT name IN_LIST available_runtimes)
    list(APPEND available_runtimes ${name})
    set(${name}_major ${CMAKE_MATCH_1})
    set(${name}_minor ${CMAKE_MATCH_2})
    set(${name}_include_dir ${include_dir})
    set(${name}_compiler ${ARGN} --offload-arch=${offload_arch})
    cmake_path(GET versioned PARENT_PATH ${name}_library_dir)
    set(${name}_comgr_cache_dir ${PROJECT_BINARY_DIR}/tests/device/${name})
    set(${name}_loader ${loader})
    add_runtime_targets(${name} ${library})
  endif()
endmacro()

# <name>_headers is for code that only needs HIP's types, <name>_process for every program that may
# come to load the runtime, and <name> for those that link it.
function(add_runtime_targets name library)
  add_library(${name}_headers INTERFACE)
  target_include_directories(${name}_headers SYSTEM INTERFACE ${${name}_include_dir})
  target_compile_definitions(${name}_headers INTERFACE __HIP_PLATFORM_AMD__)

  add_library(${name}_process INTERFACE)
  target_link_libraries(${name}_process INTERFACE ${name}_headers)
  # A runtime may need its own, newer libstdc++ and glibc, which the linker does not look at.
  target_link_options(${name}_process INTERFACE LINKER:--allow-shlib-undefined)
  if(${name}_loader)
    # Unlike a RUNPATH, an RPATH also serves the program's libraries.
    target_link_options(${name}_process INTERFACE
      LINKER:--dynamic-linker=${${name}_loader},--disable-new-dtags
      LINKER:-rpath,${${name}_comgr_cache_dir})
    # Last, so that the program's own libraries are found first.
    target_link_libraries(${name}_process INTERFACE -Wl,-rpath,${${name}_library_dir})
  endif()

  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${name}_process ${library})
endfunction()

find_library(HIPCHECK_HIP_LIBRARY amdhip64 HINTS ${rocm_hints} PATH_SUFFIXES lib)
find_path(HIPCHECK_HIP_INCLUDE_DIR hip/hip_version.h HINTS ${rocm_hints} PATH_SUFFIXES include)
find_program(HIPCHECK_HIPCC hipcc HINTS ${rocm_hints} PATH_SUFFIXES bin)
if(HIPCHECK_HIP_LIBRARY AND HIPCHECK_HIP_INCLUDE_DIR AND HIPCHECK_HIPCC)
  add_runtime(${HIPCHECK_HIP_LIBRARY} ${HIPCHECK_HIP_INCLUDE_DIR} "" ${HIPCHECK_HIPCC})
endif()

# GPU code never runs on the CPU device, so the system's device libraries do for every runtime.
find_program(HIPCHECK_CLANG clang++-19)
file(GLOB llvm_bitcode_dirs /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode)
find_path(HIPCHECK_DEVICE_LIBS_DIR ockl.bc
  HINTS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} ${llvm_bitcode_dirs} ${rocm_hints}
  PATH_SUFFIXES amdgcn/bitcode)
set(why_missing "see scripts/install-hip, and HIPCHECK_HIP_DIRS")
foreach(folder IN LISTS HIPCHECK_HIP_DIRS)
  set(include_dir ${folder}/hip/include)
  if(NOT EXISTS ${include_dir}/hip/hip_version.h)
    message(WARNING "scripts/install-hip did not make ${folder}, which is in HIPCHECK_HIP_DIRS")
  elseif(NOT HIPCHECK_CLANG OR NOT HIPCHECK_DEVICE_LIBS_DIR)
    set(why_missing "its kernels need clang++-19 and rocm-device-libs")
  else()
    file(STRINGS ${include_dir}/hip/hip_version.h version REGEX "define HIP_VERSION_M(AJ|IN)OR ")
    string(REGEX REPLACE "[^0-9]+([0-9]+)" "\\1." version "${version}")
    file(GLOB loader ${folder}/lib/ld-linux*)
    add_runtime(${folder}/lib/libamdhip64.so ${include_dir} "${loader}"
      ${HIPCHECK_CLANG} -x hip --hip-version=${version}0 --hip-path=${folder}/hip
      --hip-device-lib-path=${HIPCHECK_DEVICE_LIBS_DIR} -isystem ${include_dir})
  endif()
endforeach()
list(SORT available_runtimes COMPARE NATURAL)
list(JOIN available_runtimes "\n" names)
file(CONFIGURE OUTPUT runtimes.txt CONTENT "${names}\n") # for scripts/scenario

# A major version that is not here is listed all the same, so that its tests show as skipped.
set(runtimes ${available_runtimes})
foreach(major 5 6 7)
  if(NOT available_runtimes MATCHES "hip${major}\\.")
    list(APPEND runtimes hip${major})
    set(hip${major}_major ${major})
    set(hip${major}_minor 0)
    set(hip${major}_missing "HIP ${major} is not installed (${why_missing})")
  endif()
endforeach()

# The do-nothing runtimes, the benchmarks and the linter use one runtime: the newest.
set(primary "")
if(available_runtimes)
  list(GET available_runtimes -1 primary)
endif()

# compile_commands.json has no entries for .hip files, so scripts/lint reads their flags from here.
if(available_runtimes)
  cmake_path(GET ${primary}_include_dir PARENT_PATH hip_path)
  set(flags -xhip --cuda-host-only -nogpulib --hip-version=${${primary}_major}.${${primary}_minor}.0
    --hip-path=${hip_path} -std=c++20 -w -I${PROJECT_SOURCE_DIR})
  if(NOT hip_path STREQUAL /usr)
    list(APPEND flags -isystem${${primary}_include_dir})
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
    ${libraries} $<IF:$<BOOL:${arg_NO_HIP}>,${runtime}_process,${runtime}>)
  # clang-tidy would otherwise read each file once per runtime.
  if(NOT runtime STREQUAL primary)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()
