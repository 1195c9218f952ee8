# Only their headers are used. libdw is loaded at run time, and spdlog and fmt are compiled in.
foreach(header elfutils/libdw.h fmt/core.h spdlog/logger.h)
  string(MAKE_C_IDENTIFIER HIPCHECK_${header} folder)
  find_path(${folder} ${header} REQUIRED)
  list(APPEND header_folders ${${folder}})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  support/*.cpp rules/*.cpp options/*.cpp findings/*.cpp log/*.cpp live/*.cpp symbols/*.cpp)
hipcheck_add_layer(hipcheck_report ${sources})
target_include_directories(hipcheck_report SYSTEM PUBLIC ${header_folders})
target_compile_definitions(hipcheck_report PRIVATE SPDLOG_FMT_EXTERNAL=1 SPDLOG_NO_TLS)

# What only the command needs.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS postmortem/*.cpp formats/*.cpp)
hipcheck_add_layer(hipcheck_postmortem ${sources})
target_link_libraries(hipcheck_postmortem PUBLIC hipcheck_report PRIVATE nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS command/*.cpp)
add_executable(hipcheck_command ${sources})
set_target_properties(hipcheck_command PROPERTIES
  OUTPUT_NAME hipcheck RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hipcheck_command PRIVATE hipcheck_postmortem hipcheck_warnings CLI11::CLI11)
# Parsing the command line is slow to compile and quick to run.
set_source_files_properties(command/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
