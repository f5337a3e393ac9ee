# aligned_add_check(TARGET [ON_DEMAND] [WARNINGS_AS_ERRORS] [MSVC COMPILER...] [BASELINE FILE] [OPTIONS ARG...])
#
# Runs aligned-check on the target's sources, with their real flags, whenever the target is linked. An error fails
# the build. With ON_DEMAND it adds a target named TARGET-check instead.
# It reads compile_commands.json, which only the Ninja and Makefile generators write.

include_guard(GLOBAL)

function(aligned_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ON_DEMAND;WARNINGS_AS_ERRORS" "BASELINE" "MSVC;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "aligned_add_check: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "aligned_add_check: '${target}' is not a target")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "aligned_add_check: the ${CMAKE_GENERATOR} generator writes no compile_commands.json; use Ninja")
  endif()

  if(TARGET aligned-check)
    set(program aligned-check)
  else()
    # Installed, this file is in PREFIX/share/cmake/aligned.
    find_program(ALIGNED_CHECK_PROGRAM aligned-check HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin")
    if(NOT ALIGNED_CHECK_PROGRAM)
      message(FATAL_ERROR "aligned_add_check: aligned-check was not found. Install it, or to build it with your "
                          "project, set ALIGNED_BUILD_CHECK to ON before fetching aligned.")
    endif()
    set(program "${ALIGNED_CHECK_PROGRAM}")
  endif()

  set(options -p "${CMAKE_BINARY_DIR}" ${arg_OPTIONS})
  if(arg_WARNINGS_AS_ERRORS)
    list(APPEND options --warnings-as-errors)
  endif()
  foreach(compiler IN LISTS arg_MSVC)
    list(APPEND options --msvc ${compiler})
  endforeach()
  if(arg_BASELINE)
    cmake_path(ABSOLUTE_PATH arg_BASELINE)
    list(APPEND options --baseline "${arg_BASELINE}")
  endif()

  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  get_target_property(type ${target} TYPE)
  set(sources "$<FILTER:$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},SOURCES>>,INCLUDE,\\.(c|cc|cpp|cxx|cu)$>")
  set(run COMMAND ${program} ${options} "${sources}" WORKING_DIRECTORY "${source_dir}"
          COMMENT "Running aligned-check on ${target}" COMMAND_EXPAND_LISTS VERBATIM)
  if(arg_ON_DEMAND)
    add_custom_target(${target}-check ${run})
  elseif(type STREQUAL "OBJECT_LIBRARY" OR NOT binary_dir STREQUAL CMAKE_CURRENT_BINARY_DIR)
    # CMake allows no link step here, so the check runs with every build.
    add_custom_target(${target}-check ALL ${run})
    add_dependencies(${target}-check ${target})
  else()
    add_custom_command(TARGET ${target} PRE_LINK ${run})
  endif()
endfunction()
