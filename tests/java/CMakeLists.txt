# The native methods of the programs in collectors/programs.
add_library(collector_natives SHARED collectors/natives.cpp)
target_include_directories(collector_natives SYSTEM PRIVATE ${WINNOW_JDK}/include ${WINNOW_JDK}/include/linux)
