# The linker keeps one copy of a weak function. Were it the AVX copy, older processors would crash.
execute_process(COMMAND ${NM} ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "roughset")
  message(FATAL_ERROR "These are not the kernel objects: ${OBJECTS}")
endif()
if(symbols MATCHES " [Ww] [^\n]*")
  message(FATAL_ERROR "A kernel object has a weak function:${CMAKE_MATCH_0}")
endif()
