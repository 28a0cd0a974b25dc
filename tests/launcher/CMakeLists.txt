# A JNI library, and a program that embeds a VM. Neither links against one, so both run on HotSpot too.
add_library(jni_test SHARED test_library.cpp)
add_executable(embedding embedding.cpp)
foreach(target jni_test embedding)
  target_include_directories(${target} SYSTEM PRIVATE ${WINNOW_JDK}/include ${WINNOW_JDK}/include/linux)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
