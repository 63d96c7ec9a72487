cmake_minimum_required(VERSION 3.25)
project(pmad VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Kernel-bypass InfiniBand performance management agent")

option(BUILD_TESTING "Build the tests" ON)
option(PMAD_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    $<$<BOOL:${PMAD_WERROR}>:-Werror>)
add_compile_definitions(PMAD_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(rdma REQUIRED IMPORTED_TARGET libibverbs libibumad)
pkg_check_modules(netdisc REQUIRED IMPORTED_TARGET libibnetdisc)

add_subdirectory(lib)
add_subdirectory(daemon)
add_subdirectory(packaging)
