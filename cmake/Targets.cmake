# How Clasp's libraries, layers, programs and shaders are built. The build tree has the layout of an installation.

set(CLASP_GENERATED_DIR "${PROJECT_BINARY_DIR}/generated")
set(CLASP_EXPLICIT_DIR "${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d")
set(CLASP_IMPLICIT_DIR "${CMAKE_INSTALL_DATADIR}/vulkan/implicit_layer.d")
set(CLASP_HELPER_DIR "${CMAKE_INSTALL_DATADIR}/clasp")
if(WIN32)
  set(CLASP_LAYER_DIR "${CMAKE_INSTALL_BINDIR}")
else()
  set(CLASP_LAYER_DIR "${CMAKE_INSTALL_LIBDIR}")
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}>")

add_library(clasp_options INTERFACE)
target_include_directories(clasp_options INTERFACE "${PROJECT_SOURCE_DIR}/layer" "${CLASP_GENERATED_DIR}")
# The chosen Vulkan headers come first, since the other folders may have some too.
target_include_directories(clasp_options SYSTEM INTERFACE
  "${vulkan_include}" "${CLASP_SPIRV_INCLUDE_DIR}" "${CLASP_XXHASH_INCLUDE_DIR}")
target_link_libraries(clasp_options INTERFACE Vulkan::Headers Threads::Threads)
if(MSVC)
  target_compile_options(clasp_options INTERFACE /W3 /utf-8 /Zc:preprocessor /bigobj)
else()
  target_compile_options(clasp_options INTERFACE
    -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    -ffunction-sections -fdata-sections
    # -O3 makes the layers larger and no faster.
    $<$<CONFIG:Release>:$<IF:$<BOOL:$<TARGET_PROPERTY:CLASP_COLD>>,-Os,-O2>>)
  target_link_options(clasp_options INTERFACE LINKER:--gc-sections)
endif()
if(MINGW)
  # <print> writes to a console through this library.
  target_link_libraries(clasp_options INTERFACE stdc++exp)
  # Unoptimised unity files have more sections than a plain object file can hold.
  target_compile_options(clasp_options INTERFACE -Wa,-mbig-obj)
endif()

# What is shipped carries its own C++ runtime, since a program may have loaded an older one. Its symbols stay hidden,
# or a driver would run on parts of two runtimes. A sanitizer has to intercept the shared one.
add_library(clasp_static_runtime INTERFACE)
if(MINGW)
  target_link_options(clasp_static_runtime INTERFACE -static)
elseif(NOT MSVC AND NOT CLASP_SANITIZE)
  target_link_options(clasp_static_runtime INTERFACE -static-libstdc++ LINKER:--exclude-libs,ALL)
  # This takes libgcc's arithmetic, which an older libgcc_s lacks, and leaves the unwinder shared. With the second
  # unwinder of -static-libgcc, a program aborts when its debug callback throws through a layer.
  # Every library links clasp_options, so there it comes after them all.
  target_link_libraries(clasp_options INTERFACE gcc)
endif()

# When cross-compiling, the Vulkan headers lie beside those of the host's own version of LIBRARY.
function(clasp_prefer_headers target library)
  if(CMAKE_CROSSCOMPILING)
    get_target_property(folders ${library} INTERFACE_INCLUDE_DIRECTORIES)
    target_include_directories(${target} SYSTEM BEFORE PRIVATE ${folders})
  endif()
endfunction()

# clasp_generate(SCRIPT OUTPUT <files> ARGUMENTS <words> DEPENDS <files>)
function(clasp_generate script)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "OUTPUT;ARGUMENTS;DEPENDS")
  set(path "${PROJECT_SOURCE_DIR}/cmake/generators/${script}")
  add_custom_command(OUTPUT ${arg_OUTPUT} COMMAND "${CLASP_PYTHON}" -B "${path}" ${arg_ARGUMENTS}
    DEPENDS "${path}" "${PROJECT_SOURCE_DIR}/cmake/generators/output.py" ${arg_DEPENDS} VERBATIM)
endfunction()

# Compiles GLSL to word lists that C++ includes as "spirv/<target>/<file>.inc".
# clasp_add_shaders(TARGET VULKAN_VERSION SOURCES <files> [DEPENDS <generated includes>])
function(clasp_add_shaders target vulkan)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "SOURCES;DEPENDS")
  file(MAKE_DIRECTORY "${CLASP_GENERATED_DIR}/spirv/${target}")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source FILENAME name)
    set(output "${CLASP_GENERATED_DIR}/spirv/${target}/${name}.inc")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CLASP_GLSLANG}" --quiet --target-env vulkan${vulkan} -g0 -x -o "${output}" --depfile "${output}.d"
              "-I${PROJECT_SOURCE_DIR}/layer" "-I${CLASP_GENERATED_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
      DEPENDS "${source}" ${arg_DEPENDS} DEPFILE "${output}.d" VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()

# Makes a module fit for the Vulkan loader, and puts it under the prefix ROOT in the build tree.
function(clasp_make_loadable target root)
  target_link_libraries(${target} PRIVATE clasp_static_runtime)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${root}/${CLASP_LAYER_DIR}>")
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "")
  else()
    # nodelete: the layer's few globals are never destroyed, so that they outlive the program's static objects.
    target_link_options(${target} PRIVATE
      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/layer/vk/exports.map" LINKER:-z,nodelete)
  endif()
endfunction()

# Makes the loadable library and the manifest of the layer that the JSON file DESCRIPTION describes.
# clasp_add_layer(TARGET DESCRIPTION OBJECT_LIBRARY ROOT <prefix in the build tree> [IMPLICIT])
function(clasp_add_layer target description objects)
  cmake_parse_arguments(PARSE_ARGV 3 arg "IMPLICIT" "ROOT" "")
  add_library(${target} MODULE "${PROJECT_SOURCE_DIR}/layer/vk/entry_point.cpp")
  target_link_libraries(${target} PRIVATE ${objects})
  clasp_make_loadable(${target} "${arg_ROOT}")
  set(library "$<TARGET_FILE_NAME:${target}>")

  cmake_path(RELATIVE_PATH CLASP_LAYER_DIR BASE_DIRECTORY "${CLASP_EXPLICIT_DIR}" OUTPUT_VARIABLE folder)
  set(folders "${CLASP_EXPLICIT_DIR}")
  if(arg_IMPLICIT)
    list(APPEND folders "${CLASP_IMPLICIT_DIR}")
  endif()
  foreach(destination IN LISTS folders)
    set(manifest "${arg_ROOT}/${destination}/${target}.json")
    clasp_generate(settings.py OUTPUT "${manifest}" DEPENDS "${description}"
      ARGUMENTS manifest "${description}" "${manifest}" --library "${folder}/${library}"
                --api-version ${VulkanHeaders_VERSION})
    target_sources(${target} PRIVATE "${manifest}")
  endforeach()
endfunction()
