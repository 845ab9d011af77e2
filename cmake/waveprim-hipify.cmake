# The hipCUB facade and porting at build time, for waveprim's own build and its installed package.

# Makes waveprim::hipcub from the folder that holds the facade and the porting command.
function(waveprim_add_hipcub directory)
  add_library(waveprim::hipcub INTERFACE IMPORTED GLOBAL)
  target_link_libraries(waveprim::hipcub INTERFACE waveprim::waveprim)
  # An imported folder would be a system one, and so lose to the hipCUB or CUB of the compiler.
  target_compile_options(waveprim::hipcub INTERFACE "-I${directory}/include")
  set_target_properties(waveprim::hipcub PROPERTIES WAVEPRIM_HIPIFY "${directory}/waveprim-hipify")
endfunction()

# waveprim_hipify(TARGET FILE...)
# Ports CUDA sources and headers when TARGET is built, adds the results to it, and links it to
# waveprim::hipcub. Headers that are not named are included as they are.
function(waveprim_hipify target)
  find_program(WAVEPRIM_HIPIFY_PERL hipify-perl HINTS "$ENV{ROCM_PATH}/bin" PATHS /opt/rocm/bin)
  if(NOT WAVEPRIM_HIPIFY_PERL)
    message(FATAL_ERROR "waveprim_hipify: AMD's hipify-perl is not on the PATH. Install it, or set "
                        "WAVEPRIM_HIPIFY_PERL to it.")
  endif()
  get_target_property(command waveprim::hipcub WAVEPRIM_HIPIFY)
  set(language CXX)
  if(HIP_PLATFORM STREQUAL "nvidia" AND CMAKE_CUDA_COMPILER_LOADED)
    set(language CUDA)
  elseif(CMAKE_HIP_COMPILER_LOADED)
    set(language HIP)
  endif()

  # Each file keeps its whole path below this folder, so includes between them stay right.
  set(ported "${CMAKE_CURRENT_BINARY_DIR}/${target}.hipified")
  # Each include folder that the target has or inherits by now gets its ported twin ahead of it. A
  # stand-in lists them, since a target's own list cannot refer to itself.
  string(SHA1 call "${target};${ARGN}")
  set(stand_in ${target}.folders.${call})
  add_library(${stand_in} INTERFACE)
  foreach(property INCLUDE_DIRECTORIES LINK_LIBRARIES)
    get_property(values TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${stand_in} PROPERTY INTERFACE_${property} "${values}")
  endforeach()
  set(folders "$<TARGET_PROPERTY:${stand_in},INTERFACE_INCLUDE_DIRECTORIES>")
  set(twins "${ported}$<JOIN:${folders},$<SEMICOLON>${ported}>")
  set(results)
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(folder "${source}" DIRECTORY)
    add_custom_command(
      OUTPUT "${ported}${source}"
      COMMAND "${command}" --force --quiet --hipify-perl "${WAVEPRIM_HIPIFY_PERL}" "${source}"
              -o "${ported}${folder}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${ported}${source}"
      DEPENDS "${source}"
      COMMENT "Porting ${source}"
      VERBATIM)
    list(APPEND results "${ported}${source}")
    target_include_directories(${target} PRIVATE "${folder}") # For its neighbours that stay.
    if(source MATCHES "\\.(cu|hip|cpp|cc|cxx|c\\+\\+)$")
      set_source_files_properties("${ported}${source}" TARGET_DIRECTORY ${target}
                                  PROPERTIES LANGUAGE ${language} INCLUDE_DIRECTORIES "${twins}")
    endif()
  endforeach()

  # The target may belong to another folder, which would not see these commands.
  add_custom_target(${target}.hipify.${call} DEPENDS ${results})
  add_dependencies(${target} ${target}.hipify.${call})
  target_sources(${target} PRIVATE ${results})
  # Unlike target_link_libraries, this goes with either of that command's two forms.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES waveprim::hipcub)
endfunction()
