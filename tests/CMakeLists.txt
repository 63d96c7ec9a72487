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

# Unoptimised in a release build, where they take longer to compile than to run. Under ASan it is the other way round.
function(add_gtest_program name folder)
  add_executable(${name})
  add_folders(${name} ${folder})
  target_link_libraries(${name} PRIVATE GTest::gmock_main ${ARGN})
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O0>)
endfunction()

add_gtest_program(unit_tests unit pmad_fabric pmad_supervisor harness rapidcheck)
add_gtest_program(datapath_tests datapath memory_nic)
add_gtest_program(thread_tests threads pmad_sampling harness)
add_gtest_program(host_tests host harness)
add_gtest_program(scenarios scenarios harness)
add_executable(weeks)
add_folders(weeks weeks)
target_link_libraries(weeks PRIVATE pmad_fabric harness CLI11::CLI11)
add_library(heap_meter SHARED heap_meter/heap_meter.cpp)
add_library(wrong_clock SHARED wrong_clock/wrong_clock.cpp)
add_dependencies(scenarios heap_meter wrong_clock)
add_library(key_guard MODULE key_guard/key_guard.cpp)
target_link_libraries(key_guard PRIVATE PkgConfig::rdma ${CMAKE_DL_LIBS})
add_library(opensm_host MODULE opensm_host/opensm_host.cpp)
target_link_libraries(opensm_host PRIVATE PkgConfig::rdma ${CMAKE_DL_LIBS})
add_dependencies(harness opensm_host)
add_dependencies(host_tests key_guard wrong_clock)

# CTest runs two or more at a time. tests/extended runs those whose name begins with "extended.", and tests/run the rest.
function(add_check name seconds)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  # The cost makes the long ones start first.
  set_tests_properties(${name} PROPERTIES TIMEOUT ${seconds} COST ${seconds})
endfunction()

add_check(unit 300 unit_tests)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=500")
add_check(datapath 60 datapath_tests)
add_check(threads 120 thread_tests)
add_check(weeks 300 weeks 20)
add_check(extended.weeks 3600 weeks 1000)

set(host_tests sh -c "PATH=$0:$PATH exec \"$@\"" ${PROJECT_BINARY_DIR} $<TARGET_FILE:host_tests>)
foreach(shard 0 1 2 3)
  add_check(host.${shard} 600 ${host_tests} --gtest_filter=-Extended*:Month*)
  set_tests_properties(host.${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()
add_check(host.month 900 ${host_tests} --gtest_filter=Month*)
add_check(extended.host 1200 ${host_tests} --gtest_filter=Extended*)
add_check(extended.compilers 1800 ${PROJECT_SOURCE_DIR}/scripts/check-build gcc11 pmad pmactl)

add_check(layers 60 ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -xc++ /dev/null
          "-I$<JOIN:$<TARGET_PROPERTY:pmad_rdma,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
          -include rdma/inventory.hpp -include client/transport.hpp COMMAND_EXPAND_LISTS)
set_tests_properties(layers PROPERTIES PASS_REGULAR_EXPRESSION "error: .?client/transport.hpp")
add_check(layers.daemon 60 ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/daemon_layers -B daemon_layers
          -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
set_tests_properties(layers.daemon PROPERTIES PASS_REGULAR_EXPRESSION "pmad_host is part of the daemon")

add_check(package 120 ${CMAKE_CPACK_COMMAND})
set_tests_properties(package PROPERTIES FIXTURES_SETUP package COST 9000)
# The licence is the owner's to choose.
add_check(lintian 120 sh -c "lintian --fail-on error --suppress-tags no-copyright-file pmad*.deb")
set_tests_properties(lintian PROPERTIES FIXTURES_REQUIRED package)

# One boot, in which the scenarios run once for each of `filters`. The other arguments go to the lab.
function(add_boot name filters)
  list(TRANSFORM filters PREPEND --gtest_filter=)
  add_check(${name} 1200 ${CMAKE_CURRENT_SOURCE_DIR}/in-lab ${PROJECT_BINARY_DIR} --timeout 900 ${ARGN} --
            sh -c "echo \"$@\" | xargs -n 1 scenarios" sh ${filters})
  if(--systemd IN_LIST ARGN)
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED package)
  endif()
endfunction()

# A suite that is named in a boot also adds its filter to this list. All others share lab.serving.
set(booted_apart Faults.* BadInput.* Freshness.* Service.*)
# These flood the daemon and time its answers, so they get the machine to themselves.
add_boot(lab.faults Faults.*:BadInput.*:Freshness.*)
set_tests_properties(lab.faults PROPERTIES RUN_SERIAL ON COST 8000)
add_boot(lab.systemd Service.* --systemd)
file(GLOB more_boots CONFIGURE_DEPENDS scenarios/*/boots.cmake)
foreach(file ${more_boots})
  include(${file})
endforeach()
list(JOIN booted_apart : left_out)
add_boot(lab.serving -Extended*:${left_out})
set_tests_properties(lab.serving PROPERTIES COST 7000)
add_boot(extended.scenarios Extended*:-${left_out})
add_check(extended.lab 600 ${CMAKE_CURRENT_SOURCE_DIR}/lab/lab ${CMAKE_CURRENT_SOURCE_DIR}/lab/self-test)

add_custom_target(benchmarks)
file(GLOB bench_sources CONFIGURE_DEPENDS bench/bare_responder.cpp bench/bench_*.cpp)
foreach(source ${bench_sources})
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${program} PRIVATE harness pmad_api pmad_fabric)
  add_dependencies(benchmarks ${program})
endforeach()
target_link_libraries(bench_datapath PRIVATE memory_nic)
target_link_libraries(bench_record PRIVATE pmad_fabric)

add_subdirectory(phy_device)

add_executable(soak EXCLUDE_FROM_ALL soak/soak.cpp)
target_link_libraries(soak PRIVATE harness)
add_check(extended.soak 3700 ${CMAKE_CURRENT_SOURCE_DIR}/in-lab ${PROJECT_BINARY_DIR} --timeout 3600 -- soak)
set_tests_properties(extended.soak PROPERTIES RUN_SERIAL ON)

if(PMAD_FUZZ)
  add_custom_target(fuzzers)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*_fuzz.cpp)
  foreach(source ${fuzz_sources})
    get_filename_component(target ${source} NAME_WE)
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE pmad_api pmad_fabric -fsanitize=fuzzer)
    add_dependencies(fuzzers ${target})
  endforeach()
endif()
