hipcheck_program(ci_job SOURCES ci_job.cpp)
hipcheck_program(ci_job_split_dwarf SOURCES ci_job.cpp OPTIONS -gsplit-dwarf)
