add_subdirectory(common)
add_subdirectory(simulator)
add_subdirectory(validation)
