hipcheck_program(harmless SOURCES harmless.cpp ../hostile/modes/main.cpp LINK -Wl,-z,now)
hipcheck_program(counts_signals NO_HIP SOURCES counts_signals.c)
hipcheck_program(scattered_mappings NO_HIP SOURCES scattered_mappings.c)
