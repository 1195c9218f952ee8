# libdw is loaded at run time.
hipcheck_find_headers(header_folders elfutils/libdw.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  rules/*.cpp options/*.cpp findings/*.cpp log/*.cpp live/*.cpp symbols/*.cpp)
hipcheck_add_layer(hipcheck_report ${sources})
target_include_directories(hipcheck_report SYSTEM PUBLIC ${header_folders})
target_link_libraries(hipcheck_report PUBLIC hipcheck_base)

# What only the command needs.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS postmortem/*.cpp formats/*.cpp manual/*.cpp)
hipcheck_add_layer(hipcheck_postmortem ${sources})
target_link_libraries(hipcheck_postmortem PUBLIC hipcheck_report PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(hipcheck_postmortem PUBLIC HIPCHECK_VERSION="${PROJECT_VERSION}")

# The HTML page, as one string literal.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/formats/page/page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page}.html ${page}.css ${page}.js)
file(READ ${page}.html page_html)
file(READ ${page}.css page_style)
file(READ ${page}.js page_script)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(${page_html})page\"" @ONLY)
target_include_directories(hipcheck_postmortem PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS command/*.cpp)
add_executable(hipcheck_command ${sources})
set_target_properties(hipcheck_command PROPERTIES
  OUTPUT_NAME hipcheck RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hipcheck_command PRIVATE hipcheck_postmortem hipcheck_warnings CLI11::CLI11)
include(GNUInstallDirs)
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(hipcheck_command PRIVATE HIPCHECK_LIBRARY_FOLDER="${library_folder}")
# The launcher must start with whatever LD_LIBRARY_PATH the program needs.
target_link_options(hipcheck_command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
# Parsing the command line is slow to compile and quick to run.
set_source_files_properties(command/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# scripts/update-docs runs this.
add_executable(write_reference EXCLUDE_FROM_ALL tools/write_reference.cpp)
target_link_libraries(write_reference PRIVATE hipcheck_postmortem hipcheck_warnings)
