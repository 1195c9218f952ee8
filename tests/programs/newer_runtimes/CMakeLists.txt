if(${primary}_major GREATER_EQUAL 6)
  hipcheck_program(hip7_habits NO_HIP MIN_HIP 6 SOURCES hip7_habits.cpp LINK null_hip7)
endif()
