# Only their headers are used. spdlog and fmt are compiled in.
hipcheck_find_headers(header_folders fmt/core.h spdlog/logger.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
hipcheck_add_layer(hipcheck_base ${sources})
target_include_directories(hipcheck_base SYSTEM PUBLIC ${header_folders})
target_compile_definitions(hipcheck_base PRIVATE SPDLOG_FMT_EXTERNAL=1 SPDLOG_NO_TLS)
