# For scripts/benchmark-reports.
add_library(many_findings_code STATIC EXCLUDE_FROM_ALL many_findings.cpp)
target_link_libraries(many_findings_code PUBLIC benchmark_flags null_hip)
add_dependencies(many_findings_code system_under_test)
file(GENERATE OUTPUT link_arguments.txt CONTENT
  "$<TARGET_FILE:many_findings_code>\n$<TARGET_FILE:null_hip>\n-Wl,-rpath,$<TARGET_FILE_DIR:null_hip>\n")
