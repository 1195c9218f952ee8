# The packages of scripts/package, which bring their own libraries and depend on glibc alone.
install(DIRECTORY ${HIPCHECK_BUNDLE}/lib/ DESTINATION lib/hipcheck)
install(DIRECTORY ${HIPCHECK_BUNDLE}/licenses TYPE DOC)

set(CPACK_GENERATOR TGZ DEB RPM)
set(CPACK_PACKAGE_FILE_NAME hipcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})

set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28)")

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_GROUP Development/Tools)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_COMPRESSION_TYPE xz) # every rpm can read it
# Left to itself, rpm would offer the bundled libraries to other packages.
set(CPACK_RPM_PACKAGE_AUTOREQPROV no)
set(CPACK_RPM_PACKAGE_REQUIRES "libc.so.6(GLIBC_2.28)(64bit)")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/lib/cmake /usr/share/man /usr/share/man/man1)
# The files stay as they are in the tarball, and claim no build ids that their originals also have.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define __os_install_post %{nil}\n%define _build_id_links none")
set(CPACK_VERBATIM_VARIABLES ON)
