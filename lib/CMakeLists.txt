# These make no system calls, log nothing, and take time as an argument.
add_layer(base fmt::fmt)
add_layer(mad pmad_base)
add_layer(counters pmad_mad)
add_layer(pma pmad_counters)
add_layer(client pmad_counters)
add_layer(report pmad_pma pmad_client nlohmann_json::nlohmann_json)
add_layer(fabric pmad_report)
add_layer(health pmad_report)
add_layer(control pmad_health)

# These reach the host.
add_layer(os pmad_base Threads::Threads)
add_layer(source pmad_counters pmad_os)
add_layer(rdma pmad_mad pmad_os PkgConfig::rdma)
target_include_directories(pmad_rdma PRIVATE ${PROJECT_SOURCE_DIR}/kernel)
add_layer(witness pmad_health pmad_rdma)
add_layer(transport pmad_client pmad_rdma)

# The data path's tests replace it when they are linked.
set_source_files_properties(rdma/verbs_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
