add_executable(phy_device phy_device.cpp)
target_link_libraries(phy_device PRIVATE harness)

add_library(phy_detour MODULE phy_detour.cpp)
target_link_libraries(phy_detour PRIVATE PkgConfig::rdma ${CMAKE_DL_LIBS})
set_target_properties(phy_detour PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_dependencies(phy_device phy_detour)
add_dependencies(host_tests phy_device)
add_dependencies(scenarios phy_device)
add_dependencies(benchmarks phy_device)
