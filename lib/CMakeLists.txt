# These make no system calls, log nothing, and take time as an argument.
add_layer(base fmt::fmt)
add_layer(mad pmad_base)
add_layer(counters pmad_mad)
add_layer(pma pmad_counters)
add_layer(client pmad_counters)
add_layer(history pmad_counters)
add_layer(judge pmad_history)
add_layer(json pmad_judge nlohmann_json::nlohmann_json)
add_layer(format pmad_counters)
add_layer(host pmad_client pmad_format pmad_json pmad_pma)
add_layer(api pmad_host)

# So do these, which are about a whole fabric. Only pmactl may use them.
add_layer(csv pmad_base ${csv_library})
add_layer(model pmad_judge)
add_layer(assess pmad_model)
add_layer(audit pmad_model)
add_layer(site pmad_csv pmad_model)
add_layer(subnet pmad_audit pmad_client pmad_site)
add_layer(saved pmad_format pmad_json pmad_model)
add_layer(render pmad_csv pmad_format pmad_json pmad_model)
add_layer(page pmad_render)

# These reach the host.
add_layer(os pmad_base Threads::Threads)
add_layer(store pmad_json pmad_os SQLite::SQLite3)
add_layer(record pmad_assess pmad_store)
add_layer(sweep pmad_audit pmad_client pmad_record pmad_site)
add_layer(rdma pmad_mad pmad_os PkgConfig::rdma)
target_include_directories(pmad_rdma PRIVATE ${PROJECT_SOURCE_DIR}/kernel)
add_layer(netdev pmad_history pmad_os PkgConfig::mnl)
add_layer(sysfs pmad_netdev pmad_rdma)
add_layer(transport pmad_client pmad_rdma)

add_library(pmad_fabric INTERFACE)
target_link_libraries(pmad_fabric INTERFACE pmad_page pmad_saved pmad_subnet pmad_sweep)

# The data path's tests replace it when they are linked.
set_source_files_properties(rdma/verbs_port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
