# The assertions are static: this fails to build if intercept/abi differs from a runtime's headers.

foreach(runtime IN LISTS available_runtimes)
  add_program_for(${runtime} abi NO_HIP SOURCES constants.cpp layouts.cpp)
  add_test(NAME ${runtime}_abi COMMAND ${runtime}_abi)
endforeach()
