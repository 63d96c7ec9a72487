find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_compile_definitions(PMAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PMAD_BUILD_DIR="${PROJECT_BINARY_DIR}")

# It shares no code with the product.
add_library(harness STATIC)
add_folders(harness harness)
target_link_libraries(harness PUBLIC fmt::fmt nlohmann_json::nlohmann_json PkgConfig::rdma Threads::Threads)

add_library(memory_nic OBJECT)
add_folders(memory_nic memory_nic)
target_link_libraries(memory_nic PUBLIC pmad_supervisor)
# Its VerbsPort comes first, and so replaces the real one.
target_link_options(memory_nic INTERFACE LINKER:--wrap=_Znwm,--allow-multiple-definition)

# Unoptimised, because these take longer to compile than to run.
function(add_gtest_program name folder)
  add_executable(${name})
  add_folders(${name} ${folder})
  target_link_libraries(${name} PRIVATE GTest::gmock_main ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
endfunction()

add_gtest_program(unit_tests unit pmad_supervisor harness rapidcheck)
add_gtest_program(datapath_tests datapath memory_nic)
add_gtest_program(thread_tests threads pmad_sampling harness)
add_gtest_program(host_tests host harness)
add_gtest_program(scenarios scenarios harness)

function(add_check name seconds)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${seconds})
endfunction()

add_check(unit 300 unit_tests)
add_check(datapath 60 datapath_tests)
add_check(threads 120 thread_tests)
add_check(host 600 sh -c "PATH=$0:$PATH exec $1" ${PROJECT_BINARY_DIR} $<TARGET_FILE:host_tests>)
file(GLOB rule_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/*_test.yml)
add_check(alerts 60 promtool test rules ${rule_tests})
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=500")

add_check(layers 60 ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -xc++ /dev/null
          "-I$<JOIN:$<TARGET_PROPERTY:pmad_rdma,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
          -include rdma/inventory.hpp -include client/transport.hpp COMMAND_EXPAND_LISTS)
set_tests_properties(layers PROPERTIES PASS_REGULAR_EXPRESSION "error: .?client/transport.hpp")

add_check(package 120 ${CMAKE_CPACK_COMMAND})
set_tests_properties(package PROPERTIES FIXTURES_SETUP package)
# The licence is the owner's to choose.
add_check(lintian 120 sh -c "lintian --fail-on error --suppress-tags no-copyright-file pmad*.deb")
set_tests_properties(lintian PROPERTIES FIXTURES_REQUIRED package)

# One boot for the suites named in `filter`. The other arguments go to the lab.
function(add_boot name filter)
  add_check(lab.${name} 1200 ${CMAKE_CURRENT_SOURCE_DIR}/in-lab ${PROJECT_BINARY_DIR} --timeout 900 ${ARGN} --
            scenarios --gtest_filter=${filter})
  set_tests_properties(lab.${name} PROPERTIES RUN_SERIAL ON FIXTURES_REQUIRED package)
endfunction()

# A suite that needs a boot of its own adds its filter to this list. All others share the last boot.
set(booted_apart Faults.* BadInput.* Service.*)
add_boot(faults Faults.*:BadInput.*)
add_boot(systemd Service.* --systemd)
file(GLOB more_boots CONFIGURE_DEPENDS scenarios/*/boots.cmake)
foreach(file ${more_boots})
  include(${file})
endforeach()
list(JOIN booted_apart : left_out)
add_boot(serving -${left_out})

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
  add_custom_target(fuzzers)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*_fuzz.cpp)
  foreach(source ${fuzz_sources})
    get_filename_component(target ${source} NAME_WE)
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE pmad_api pmad_store -fsanitize=fuzzer)
    add_dependencies(fuzzers ${target})
  endforeach()
endif()
