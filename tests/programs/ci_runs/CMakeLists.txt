hipcheck_program(ci_job SOURCES ci_job.cpp)
