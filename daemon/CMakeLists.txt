add_subdirectory(pmad)

add_executable(pmactl)
add_folders(pmactl pmactl)
target_include_directories(pmactl PRIVATE pmactl)
target_link_libraries(pmactl PRIVATE pmad_api pmad_config pmad_fabric pmad_sysfs pmad_transport CLI11::CLI11)
