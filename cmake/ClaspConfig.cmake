# find_package(Clasp) gives the imported program Clasp::vkclasp, and clasp_add_test.
include("${CMAKE_CURRENT_LIST_DIR}/ClaspTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ClaspAddTest.cmake")
