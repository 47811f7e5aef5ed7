# The `demo` target: runs clasp-demo under the layer, once correct and once with a mistake.

# On lavapipe where there is one, so that the mistake cannot lose a real device.
if(LAVAPIPE AND NOT DEFINED ENV{VK_DRIVER_FILES})
  set(ENV{VK_DRIVER_FILES} "${LAVAPIPE}")
endif()

function(run_demo expected_status)
  list(JOIN ARGN " " arguments)
  message("\n$ vkclasp --simulate -- clasp-demo ${arguments}")
  execute_process(COMMAND "${RUNNER}" --simulate -- "${DEMO}" ${ARGN} RESULT_VARIABLE status)
  if(NOT status STREQUAL expected_status)
    message(FATAL_ERROR "vkclasp exited with ${status}, not ${expected_status}")
  endif()
endfunction()

run_demo(0)
run_demo(1 --fault vertex-count)
