# scripts/test-package builds this with the packages' compiler. The target only gives the linter flags.
if(primary)
  add_library(package_job OBJECT EXCLUDE_FROM_ALL job.cpp)
  target_link_libraries(package_job PRIVATE test_program_flags ${primary}_headers)
endif()
