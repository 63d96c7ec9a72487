include(GNUInstallDirs)
set(root ${PROJECT_SOURCE_DIR})

install(TARGETS pmad DESTINATION ${CMAKE_INSTALL_SBINDIR})
install(TARGETS pmactl)
install(FILES ${root}/systemd/pmad.service DESTINATION lib/systemd/system)

# The recorder's unit and its template have one source.
function(install_sweep_unit unit folder on_port port_flag usual_flag)
  configure_file(${root}/systemd/pmad-sweep.service.in ${unit}.service @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${unit}.service DESTINATION lib/systemd/system)
endfunction()
install_sweep_unit(pmad-sweep pmad-sweep "" "" -C)
# The instance mlx5_2-2 is %i, and %I is then mlx5_2/2.
install_sweep_unit(pmad-sweep@ pmad-sweep/%i " on %I" " -C %I" --subnet)

install(FILES ${root}/systemd/pmad.conf DESTINATION lib/sysusers.d)
install(FILES ${root}/systemd/70-pmad.rules DESTINATION lib/udev/rules.d)
foreach(program pmad pmactl)
  install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()
file(GLOB manual CONFIGURE_DEPENDS ${root}/docs/*.md ${root}/docs/*.png ${root}/CHANGELOG.md ${root}/config/*alerts.yml ${root}/config/*dashboard.json)
install(FILES ${manual} ${root}/config/pmad.toml ${root}/config/strict_thresholds TYPE DOC)
install(DIRECTORY ${root}/examples TYPE DOC USE_SOURCE_PERMISSIONS)
install(CODE "set(default_config \"${root}/config/pmad.toml\")" SCRIPT install_config.cmake)

find_program(SCDOC scdoc REQUIRED)
foreach(page pmad.8 pmactl.8 pmad.toml.5 pmad-json.5 pmad-files.5 pmad-metrics.7 pmad-protocol.7 pmad-fabric.7)
  string(REGEX MATCH "[0-9]$" section ${page})
  add_custom_command(OUTPUT ${page}.gz DEPENDS ${root}/docs/man/${page}.scd
                     COMMAND ${SCDOC} < ${root}/docs/man/${page}.scd > ${page} COMMAND gzip -9nf ${page})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  list(APPEND pages ${page}.gz)
endforeach()

# Debian wants an address and a changelog in every package.
set(PMAD_PACKAGER "pmad maintainers <pmad@packager.invalid>" CACHE STRING "Whom the packages name as their maintainer")
string(TIMESTAMP build_date "%a, %d %b %Y 00:00:00 +0000" UTC)
configure_file(changelog.in changelog @ONLY)
add_custom_command(OUTPUT changelog.gz DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/changelog COMMAND gzip -9nfk changelog)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz TYPE DOC)

# They come with the daemon, so that building the two programs is enough for cpack.
add_custom_target(documents DEPENDS ${pages} changelog.gz)
add_dependencies(pmad documents)

include(dkms/CMakeLists.txt)
include(packages.cmake)
