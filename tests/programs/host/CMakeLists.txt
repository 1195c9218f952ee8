hipcheck_program(heap_user SOURCES heap_user.cpp)
hipcheck_program(heap_user_own_malloc SOURCES heap_user.cpp own_malloc.c)
hipcheck_program(heap_user_asan SOURCES heap_user.cpp
  OPTIONS -fsanitize=address LINK -fsanitize=address)
hipcheck_program(heap_user_static_asan SOURCES heap_user.cpp
  OPTIONS -fsanitize=address LINK -fsanitize=address -static-libasan)
hipcheck_program(stack_slots_gcc SOURCES stack_slots.cpp OPTIONS -O2)
hipcheck_program(stack_slots_clang SOURCES stack_slots.hip OPTIONS -O2 --cuda-host-only)
hipcheck_program(heap_churn NO_HIP SOURCES heap_churn.cpp OPTIONS -O1)
hipcheck_program(clean_copy_asan NO_HIP SOURCES clean_copy.cpp
  OPTIONS -fsanitize=address LINK -fsanitize=address null_hip)
