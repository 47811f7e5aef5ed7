# Cross-compiles for 64-bit Windows. The layers and vkclasp need only header-only libraries and VUL's source.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)

if(CLASP_PROVISION)
  include("${CMAKE_CURRENT_LIST_DIR}/Conda.cmake")
  clasp_conda_install(mingw gxx_impl_win-64=15.2.0)
  set(CLASP_MINGW_DIR "${CLASP_DEPS_DIR}/mingw/bin")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CLASP_MINGW_DIR)
find_program(CMAKE_CXX_COMPILER NAMES x86_64-w64-mingw32-g++-posix x86_64-w64-mingw32-g++ NAMES_PER_DIR
  HINTS ${CLASP_MINGW_DIR} REQUIRED)
find_program(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres HINTS ${CLASP_MINGW_DIR} REQUIRED)
