file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
hipcheck_add_layer(hipcheck_validators ${sources})
target_link_libraries(hipcheck_validators PUBLIC hipcheck_report)
