find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_compile_definitions(PMAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PMAD_BUILD_DIR="${PROJECT_BINARY_DIR}")

# It shares no code with the product.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(harness STATIC ${harness_sources})
set_target_properties(harness PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(harness PUBLIC fmt::fmt nlohmann_json::nlohmann_json PkgConfig::rdma Threads::Threads)

add_library(memory_nic OBJECT datapath/memory_nic.cpp datapath/memory_verbs.cpp datapath/allocations.cpp)
# libstdc++ comes first, or its template symbols would pull the real VerbsPort out of the archives.
target_link_libraries(memory_nic PUBLIC stdc++ pmad_daemon)
target_link_options(memory_nic INTERFACE LINKER:--wrap=_Znwm)

# One unoptimised unit each, because these take longer to compile than to run.
function(add_gtest_program name pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE GTest::gmock_main ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_gtest_program(unit_tests unit/*.cpp pmad_daemon harness rapidcheck)
add_gtest_program(datapath_tests datapath/*_test.cpp memory_nic)
add_gtest_program(host_tests host/*.cpp harness)
add_gtest_program(scenarios scenarios/*.cpp harness)

add_test(NAME unit COMMAND unit_tests)
add_test(NAME datapath COMMAND datapath_tests)
add_test(NAME host COMMAND host_tests)
add_test(NAME alerts COMMAND promtool test rules ${PROJECT_SOURCE_DIR}/config/alerts_test.yml)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=500")
set_tests_properties(host PROPERTIES ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR})

add_test(NAME package COMMAND ${CMAKE_CPACK_COMMAND} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
set_tests_properties(package PROPERTIES FIXTURES_SETUP package)

# One boot each.
function(add_boot name filter)
  add_test(NAME lab.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/in-lab ${PROJECT_BINARY_DIR} ${ARGN} -- scenarios
                                    --gtest_filter=${filter})
  set_tests_properties(lab.${name} PROPERTIES RUN_SERIAL ON)
endfunction()
set(adverse Faults.*:BadInput.*)
add_boot(serving -${adverse}:Service.*)
add_boot(faults ${adverse})
add_boot(systemd Service.* --systemd)
set_tests_properties(lab.systemd PROPERTIES FIXTURES_REQUIRED package)

add_custom_target(benchmarks)
foreach(program bare_responder bench_rates bench_sweep bench_datapath)
  add_executable(${program} bench/${program}.cpp)
  target_link_libraries(${program} PRIVATE harness)
  add_dependencies(benchmarks ${program})
endforeach()
target_link_libraries(bench_datapath PRIVATE memory_nic)

add_executable(soak soak/soak.cpp)
target_link_libraries(soak PRIVATE harness)

if(PMAD_FUZZ)
  foreach(target responder client control state)
    add_executable(fuzz_${target} fuzz/${target}_fuzz.cpp)
    target_link_libraries(fuzz_${target} PRIVATE pmad_pure -fsanitize=fuzzer)
  endforeach()
endif()
