file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  support/*.cpp rules/*.cpp options/*.cpp findings/*.cpp log/*.cpp live/*.cpp)
hipcheck_add_layer(hipcheck_report ${sources})
