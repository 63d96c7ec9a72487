add_layer(log pmad_rdma spdlog::spdlog PkgConfig::systemd)
add_layer(config pmad_witness tomlplusplus::tomlplusplus)
add_layer(history pmad_config pmad_log)
add_layer(sampling pmad_history pmad_source pmad_transport)
add_layer(agent pmad_sampling)
add_layer(supervisor pmad_agent pmad_control)

add_executable(pmad main.cpp)
target_link_libraries(pmad PRIVATE pmad_supervisor CLI11::CLI11)
