add_subdirectory(pmad)

add_executable(pmactl)
add_folders(pmactl pmactl)
target_include_directories(pmactl PRIVATE pmactl)
target_link_libraries(pmactl PRIVATE pmad_control pmad_fabric pmad_source pmad_transport pmad_witness CLI11::CLI11 PkgConfig::netdisc)
