target_include_directories(scenarios PRIVATE ${PROJECT_SOURCE_DIR}/kernel)
list(APPEND booted_apart TakeOver* PerfMgr.* ExtendedTakeOver*)
set(with_module --module ${PROJECT_SOURCE_DIR}/kernel)
add_boot(lab.take-over TakeOver*:PerfMgr.* ${with_module})
add_boot(extended.cycles ExtendedTakeOverCycles.* ${with_module})
add_boot(extended.linux-6.12 TakeOver*:ExtendedTakeOverCycles.*:Stock.*:PerfMgr.* ${with_module} --kernel 6.12)

add_boot(extended.dkms ExtendedTakeOverPackage.* --systemd)
