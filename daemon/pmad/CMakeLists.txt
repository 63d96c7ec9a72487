add_layer(log pmad_rdma spdlog::spdlog PkgConfig::systemd)
add_layer(config pmad_host pmad_pma pmad_sysfs tomlplusplus::tomlplusplus)
add_layer(watch pmad_config pmad_log pmad_store)
add_layer(sampling pmad_watch pmad_host pmad_transport)
add_layer(agent pmad_sampling)
add_layer(supervisor pmad_agent pmad_api)

add_executable(pmad main.cpp)
target_link_libraries(pmad PRIVATE pmad_supervisor CLI11::CLI11)
# Every layer that is about a fabric uses one of these.
refuse_layers(pmad pmad_model pmad_csv pmad_fabric ${csv_library})
