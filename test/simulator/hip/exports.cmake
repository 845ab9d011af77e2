# Reads the real runtime's symbol table, and writes two files from it:
#   - a version script, so that each entry point has the version that programs ask for;
#   - a weak stand-in for each entry point, which names it and stops the run if wavesim has none.
function(wavesim_write_exports runtime version_script stand_ins)
  execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${runtime}
    OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " T [A-Za-z0-9_]+@@hip_[0-9.]+" entries "${table}")
  if(NOT entries)
    message(FATAL_ERROR "${runtime} has no versioned HIP entry points")
  endif()

  set(source "#include \"core/fault.hpp\"\n[[noreturn]] static void unknown(const char* name) {\n")
  string(APPEND source "  wavesim::fault(wavesim::format(\"unknown entry point %s\", name));\n}\n")
  foreach(entry IN LISTS entries)
    string(REGEX MATCH " T (.+)@@(.+)" entry "${entry}")
    list(APPEND versions ${CMAKE_MATCH_2})
    string(APPEND names_${CMAKE_MATCH_2} "  ${CMAKE_MATCH_1};\n")
    string(APPEND source
      "extern \"C\" [[gnu::weak]] void ${CMAKE_MATCH_1}() { unknown(__func__); }\n")
  endforeach()

  list(REMOVE_DUPLICATES versions)
  set(script "wavesim {\nglobal: wavesim_control;\nlocal: *;\n};\n")
  foreach(version IN LISTS versions)
    string(APPEND script "${version} {\n${names_${version}}};\n")
  endforeach()
  file(CONFIGURE OUTPUT ${version_script} CONTENT "${script}" @ONLY)
  file(CONFIGURE OUTPUT ${stand_ins} CONTENT "${source}" @ONLY)
endfunction()
