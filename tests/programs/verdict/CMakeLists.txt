hipcheck_program(misbehave SOURCES misbehave.cpp)
