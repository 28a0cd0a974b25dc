# Sets WINNOW_JDK to an OpenJDK 17. The VM knows that version's private classes and natives, and runs no other.
file(GLOB candidates /usr/lib/jvm/java-17-openjdk* /usr/lib/jvm/*-17*)
find_path(WINNOW_JDK include/jni.h PATHS ${candidates} ENV JAVA_HOME NO_DEFAULT_PATH
          DOC "The OpenJDK 17 whose class library Winnow runs")
if(NOT EXISTS "${WINNOW_JDK}/release" OR NOT EXISTS "${WINNOW_JDK}/include/jni.h")
  message(FATAL_ERROR "No JDK 17 found. Install openjdk-17-jdk-headless, or pass -DWINNOW_JDK=/path/to/jdk-17.")
endif()
file(STRINGS ${WINNOW_JDK}/release version REGEX "^JAVA_VERSION=")
if(NOT version MATCHES "=\"17[.\"]")
  message(FATAL_ERROR "WINNOW_JDK must be a JDK 17, but ${WINNOW_JDK} has ${version}.")
endif()
