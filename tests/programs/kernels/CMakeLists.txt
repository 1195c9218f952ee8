hipcheck_program(kernel_probe SOURCES kernel_probe.hip)
hipcheck_program(kernel_probe_compressed MIN_HIP 6 SOURCES kernel_probe.hip OPTIONS --offload-compress)
hipcheck_program(annotated NO_HIP SOURCES annotated.c OPTIONS -fno-pic LINK -no-pie)
hipcheck_program(c10_hip SHARED NO_HIP SOURCES annotated.c) # only its name matters
hipcheck_program(bounds_by_target MIN_HIP 6 SOURCES bounds_by_target.hip OPTIONS --offload-arch=gfx1030)
