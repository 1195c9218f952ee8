# softhsa, the CPU-backed libhsa-runtime64. See docs/internals/cpu-device.md.

find_path(HIPCHECK_HSA_INCLUDE_DIR hsa/hsa.h HINTS ${rocm_hints} PATH_SUFFIXES include)
if(HIPCHECK_GPU_ARCH OR NOT HIPCHECK_HSA_INCLUDE_DIR)
  return()
endif()
find_package(nlohmann_json REQUIRED)

# A preloaded library that needs the system's libstdc++ would keep conda's newer one from loading.
function(add_preloaded_library target file soversion version_script)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} SOVERSION ${soversion})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${HIPCHECK_HSA_INCLUDE_DIR})
  target_compile_options(${target} PRIVATE -O1)
  target_link_libraries(${target} PRIVATE hipcheck_warnings Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE -static-libstdc++ LINKER:-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${version_script})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_preloaded_library(softhsa hsa-runtime64 1 exports.map ${sources})
target_link_libraries(softhsa PRIVATE nlohmann_json::nlohmann_json)

foreach(runtime IN LISTS available_runtimes)
  file(GLOB versions ${${runtime}_library_dir}/libamd_comgr.so.[0-9])
  list(POP_BACK versions comgr)
  if(NOT comgr OR NOT EXISTS ${HIPCHECK_HSA_INCLUDE_DIR}/amd_comgr.h)
    continue()
  endif()
  string(REGEX MATCH "[0-9]$" soversion ${comgr})
  set(folder ${${runtime}_comgr_cache_dir})
  file(MAKE_DIRECTORY ${folder}/cache)

  # The cache has comgr's soname, so it must name the real library by its path. The linker records
  # whatever soname this empty library has.
  file(CONFIGURE OUTPUT ${folder}/empty.c CONTENT "")
  add_library(${runtime}_real_comgr SHARED ${folder}/empty.c)
  set_target_properties(${runtime}_real_comgr PROPERTIES NO_SONAME ON EXPORT_COMPILE_COMMANDS OFF)
  target_link_options(${runtime}_real_comgr PRIVATE LINKER:-soname,${comgr})

  set(target ${runtime}_comgr_cache)
  add_preloaded_library(${target} amd_comgr ${soversion} comgr/exports.map comgr/cache.cpp)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_compile_definitions(${target} PRIVATE SOFTHSA_CACHE_DIR="${folder}/cache")
  target_link_libraries(${target} PRIVATE -Wl,--no-as-needed ${runtime}_real_comgr)
  add_dependencies(softhsa ${target})
endforeach()
