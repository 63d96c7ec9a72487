# Adds the sources in a folder and below it. Each folder is one translation unit, because parsing the libraries'
# headers takes longer than compiling ours. clang's analyser looks into such a unit only under this name.
function(add_folders target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    get_filename_component(group ${source} DIRECTORY)
    string(MAKE_C_IDENTIFIER UnifiedSource_${group} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The folder `name` as the library pmad_NAME, which uses the other arguments. Its include path holds a link to that
# folder alone, so a header of a layer that it does not use is not found.
function(add_layer name)
  set(include_path ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_path})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${include_path}/${name} SYMBOLIC)
  add_library(pmad_${name} STATIC)
  add_folders(pmad_${name} ${name})
  target_include_directories(pmad_${name} PUBLIC ${include_path})
  target_link_libraries(pmad_${name} PUBLIC ${ARGN})
endfunction()

# GCC takes every included source for a header, and warns of its anonymous namespace.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# clang blames the caller for what libstdc++ 12's own stable_sort uses.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# Fails if `target` uses one of the other arguments, directly or through its libraries.
function(refuse_layers target)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  foreach(library ${libraries})
    if(library IN_LIST ARGN)
      message(FATAL_ERROR "${target} is part of the daemon, and must not use ${library}")
    elseif(library MATCHES "^pmad_")
      get_property(is_checked GLOBAL PROPERTY checked_${library})
      set_property(GLOBAL PROPERTY checked_${library} ON)
      if(NOT is_checked)
        refuse_layers(${library} ${ARGN})
      endif()
    endif()
  endforeach()
endfunction()
