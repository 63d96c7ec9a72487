# No system calls, no logging, and time as an argument. It does not link rdma-core, so the linker keeps the rule.
file(GLOB pure_sources CONFIGURE_DEPENDS
     base/*.cpp mad/*.cpp counters/*.cpp pma/*.cpp client/*.cpp report/*.cpp control/*.cpp)
add_library(pmad_pure STATIC ${pure_sources})
target_include_directories(pmad_pure PUBLIC .)
target_link_libraries(pmad_pure PUBLIC fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB host_sources CONFIGURE_DEPENDS os/*.cpp source/*.cpp rdma/*.cpp)
add_library(pmad_host STATIC ${host_sources})
target_link_libraries(pmad_host PUBLIC pmad_pure PkgConfig::rdma Threads::Threads)
