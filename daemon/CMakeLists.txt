file(GLOB daemon_sources CONFIGURE_DEPENDS pmad/log.cpp pmad/*/*.cpp)
add_library(pmad_daemon STATIC ${daemon_sources})
target_include_directories(pmad_daemon PUBLIC pmad)
target_link_libraries(pmad_daemon PUBLIC pmad_host spdlog::spdlog PkgConfig::toml PkgConfig::systemd)

add_executable(pmad pmad/main.cpp)
target_link_libraries(pmad PRIVATE pmad_daemon CLI11::CLI11)

file(GLOB pmactl_sources CONFIGURE_DEPENDS pmactl/*.cpp)
add_executable(pmactl ${pmactl_sources})
target_link_libraries(pmactl PRIVATE pmad_host CLI11::CLI11 PkgConfig::netdisc)
