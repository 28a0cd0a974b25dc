# For Winnow and for its plug-ins. clang, which the fuzzer needs, takes the same libstdc++.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Winnow needs GCC 16, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. Put GCC 16 first "
                      "on the PATH, or name it in CC and CXX. Then delete ${CMAKE_BINARY_DIR} and try again.")
endif()
