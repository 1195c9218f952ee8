hipcheck_program(waits SOURCES main.cpp hold.cpp device.hip transfers.cpp other_calls.cpp)
