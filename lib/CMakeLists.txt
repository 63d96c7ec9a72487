# These make no system calls, log nothing, and take time as an argument.
add_layer(base fmt::fmt)
add_layer(mad pmad_base)
add_layer(counters pmad_mad)
add_layer(pma pmad_counters)
add_layer(client pmad_counters)
add_layer(topology pmad_counters ${csv_library})
add_layer(history pmad_topology)
add_layer(health pmad_history)
add_layer(sweep pmad_client pmad_health)
add_layer(json pmad_history nlohmann_json::nlohmann_json)
add_layer(output pmad_json pmad_pma pmad_sweep)
add_layer(api pmad_output)

# These reach the host.
add_layer(os pmad_base Threads::Threads)
add_layer(store pmad_health pmad_json pmad_os SQLite::SQLite3)
add_layer(rdma pmad_mad pmad_os PkgConfig::rdma)
target_include_directories(pmad_rdma PRIVATE ${PROJECT_SOURCE_DIR}/kernel)
add_layer(sysfs pmad_history pmad_rdma)
add_layer(transport pmad_client pmad_rdma)

# The data path's tests replace it when they are linked.
set_source_files_properties(rdma/verbs_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
