# A relocatable installation, and packages of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(hipcheck_annotations INTERFACE)
target_include_directories(hipcheck_annotations INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(hipcheck_annotations PROPERTIES EXPORT_NAME annotations)
set_target_properties(hipcheck_command PROPERTIES EXPORT_NAME hipcheck)

install(TARGETS hipcheck_command hipcheck_annotations EXPORT hipcheck)
install(TARGETS hipcheck_preload)
install(DIRECTORY intercept/include/ TYPE INCLUDE)
install(FILES docs/reference/hipcheck.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs/ TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.hip)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hipcheck)
write_basic_package_version_file(hipcheckConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT hipcheck NAMESPACE hipcheck:: FILE hipcheckTargets.cmake DESTINATION ${package_folder})
install(FILES scripts/cmake/hipcheckConfig.cmake ${PROJECT_BINARY_DIR}/hipcheckConfigVersion.cmake
  DESTINATION ${package_folder})

set(CPACK_PACKAGE_CONTACT "hipcheck maintainers")
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_DESCRIPTION
  "Checks a program's calls to AMD's HIP runtime for memory errors, races between
streams and leaks, and reports them with files and lines.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(HIPCHECK_BUNDLE)
  include(${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
else()
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # These are loaded at run time, so dpkg cannot see them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libdw1 | libdw1t64, libunwind8, libzstd1, zlib1g")
endif()
include(CPack)
