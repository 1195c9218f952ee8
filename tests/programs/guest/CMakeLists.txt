find_package(spdlog REQUIRED)

hipcheck_program(static_owner SHARED SOURCES static_owner.cpp)
hipcheck_program(static_owner_user NO_HIP SOURCES static_owner_user.c LINK @RUNTIME@_static_owner)
hipcheck_program(throwing_plugin SHARED NO_HIP SOURCES throwing_plugin.cpp LINK spdlog::spdlog)
hipcheck_program(plugin_host NO_HIP SOURCES plugin_host.c)
hipcheck_program(error_state SOURCES error_state.cpp)
