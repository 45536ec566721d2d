# libspume, what `cmake --install` puts where, and the packages. No installed file holds the prefix.
set(data ${CMAKE_INSTALL_DATADIR}/spume)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(top ${PROJECT_SOURCE_DIR})

# Asked for at every build, but written only when it changes.
set(commit_header ${CMAKE_CURRENT_BINARY_DIR}/spume_commit.h)
set(find_commit ${CMAKE_COMMAND} -DSOURCE=${top} -DHEADER=${commit_header} -P ${here}/commit.cmake)
execute_process(COMMAND ${find_commit})
add_custom_target(spume_commit COMMAND ${find_commit} BYPRODUCTS ${commit_header} VERBATIM)
add_dependencies(spume_api spume_commit)
target_include_directories(spume_api PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(RELATIVE_PATH problems ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/spume/problems)
set(SPUME_STOCK_DEFINITION SPUME_PROBLEMS_FROM_PROGRAM="${problems}" CACHE INTERNAL "")
target_compile_definitions(spume_cli PRIVATE ${SPUME_STOCK_DEFINITION})
file(CREATE_LINK ${top}/problems ${PROJECT_BINARY_DIR}/stock-problems SYMBOLIC)

add_library(spume_shared SHARED $<TARGET_OBJECTS:spume_api>)
target_link_libraries(spume_shared PRIVATE spume_api spume_cuda)
target_include_directories(spume_shared INTERFACE
  $<BUILD_INTERFACE:${top}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(spume_shared PRIVATE -Wl,--version-script=${here}/exports.map)
set_target_properties(spume_shared PROPERTIES OUTPUT_NAME spume EXPORT_NAME spume LINK_DEPENDS ${here}/exports.map
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(spume_manual manual.c)
target_link_libraries(spume_manual PRIVATE spume_case)
configure_file(spume.1.in spume.1.in @ONLY)
add_custom_command(OUTPUT spume.1 COMMAND spume_manual < spume.1.in > spume.1
  DEPENDS spume_manual ${CMAKE_CURRENT_BINARY_DIR}/spume.1.in)
add_custom_target(spume_man_page ALL DEPENDS spume.1)

# All that `cmake --install` needs, without the tests.
add_custom_target(installable)
add_dependencies(installable spume spume_shared spume_man_page)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(spume-config-version.cmake COMPATIBILITY SameMajorVersion)
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_includes ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(spume.pc.in spume.pc @ONLY)

# Installed, a batch script takes the program from PATH.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${top} ${top}/batch/*)
foreach(script ${scripts})
  file(READ ${top}/${script} text)
  string(REPLACE ":-build/spume}" ":-spume}" text "${text}")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${script} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${top}/${script})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${script} DESTINATION ${data}/batch)
endforeach()

install(TARGETS spume)
install(TARGETS spume_shared EXPORT spume)
install(EXPORT spume NAMESPACE spume:: FILE spume-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/spume)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spume-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/spume)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spume.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY ${top}/include/spume TYPE INCLUDE)
install(DIRECTORY ${top}/problems DESTINATION ${data} PATTERN runs EXCLUDE PATTERN build EXCLUDE)
install(PROGRAMS ${top}/tools/spume-report ${top}/tools/spume-export TYPE BIN)
install(DIRECTORY ${top}/tools/spume_tools DESTINATION ${data}/python PATTERN __pycache__ EXCLUDE)
install(FILES ${top}/README.md ${top}/LICENSE TYPE DOC)
install(DIRECTORY ${top}/docs TYPE DOC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spume.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.sh RENAME spume DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Spume project")
set(CPACK_PACKAGE_DESCRIPTION "A case is one text file, its memory is known in advance, and the result has the same\nbits on any number of MPI ranks.")
set(CPACK_RESOURCE_FILE_LICENSE ${top}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, python3, python3-numpy, python3-h5py, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenmpi-dev, paraview")
include(CPack)
