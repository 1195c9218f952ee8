hipcheck_program(random_streams SOURCES random_streams.cpp)
hipcheck_program(slow_return SHARED NO_HIP SOURCES slow_return.cpp)
