# Only their headers are used. spdlog and fmt are compiled in.
hipcheck_find_headers(header_folders fmt/core.h spdlog/logger.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
hipcheck_add_layer(hipcheck_base ${sources})
target_include_directories(hipcheck_base SYSTEM PUBLIC ${header_folders})
target_compile_definitions(hipcheck_base PRIVATE SPDLOG_FMT_EXTERNAL=1 SPDLOG_NO_TLS)

if(HIPCHECK_BUNDLE)
  # The same path leads there from the command in bin/ and from the library in lib/.
  set_source_files_properties(process/private_library.cpp PROPERTIES
    COMPILE_DEFINITIONS HIPCHECK_BUNDLE_FOLDER="../lib/hipcheck")
endif()
