hipcheck_program(linkage SOURCES linkage.c OPTIONS -DLINKS_HIP)
hipcheck_program(linkage_without_hip NO_HIP SOURCES linkage.c)
hipcheck_program(linkage_plugin SHARED SOURCES plugin.c)
