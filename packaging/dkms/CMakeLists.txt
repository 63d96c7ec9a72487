# Included by ../CMakeLists.txt. The package holds source alone, and nothing of it is in the main one.
add_custom_target(dkms-package COMMAND ${CMAKE_CURRENT_LIST_DIR}/build ${PROJECT_VERSION} ${PMAD_PACKAGER}
                  ${PROJECT_BINARY_DIR} DEPENDS documents VERBATIM)
