target_include_directories(scenarios PRIVATE ${PROJECT_SOURCE_DIR}/kernel)
list(APPEND booted_apart TakeOver*)
set(with_module --module ${PROJECT_SOURCE_DIR}/kernel)
add_boot(take-over-6.1 TakeOver*:-TakeOverPackage.* ${with_module})
add_boot(take-over-6.12 TakeOver*:Stock.*:PerfMgr.*:-TakeOverPackage.* ${with_module} --kernel 6.12)

add_check(package.dkms 60 ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target dkms-package)
set_tests_properties(package.dkms PROPERTIES FIXTURES_SETUP package)
add_boot(dkms TakeOverPackage.* --systemd)

add_check(lab.adapters 600 ${CMAKE_CURRENT_SOURCE_DIR}/lab/lab ${CMAKE_CURRENT_SOURCE_DIR}/lab/self-test)
set_tests_properties(lab.adapters PROPERTIES RUN_SERIAL ON)
