# For tests/scenarios/leak_sites.cpp, which needs a library with the name of one of ROCm's.
hipcheck_program(rocblas_stand_in SHARED SOURCES workspace.cpp)
