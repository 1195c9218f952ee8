hipcheck_program(device_probe SOURCES device_probe.hip LINK scenario_main)
