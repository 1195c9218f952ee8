hipcheck_program(call_recorder SHARED NO_HIP SOURCES call_recorder.cpp)
hipcheck_program(amdhip64_future SHARED NO_HIP SOURCES future_runtime.cpp)
