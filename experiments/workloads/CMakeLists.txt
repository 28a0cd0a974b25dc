set(jar ${CMAKE_BINARY_DIR}/share/winnow/workloads.jar)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(package ${CMAKE_CURRENT_SOURCE_DIR}/src/winnow/workloads)

file(GLOB plain_sources CONFIGURE_DEPENDS src/winnow/*.java ${package}/*.java ${package}/gc/*.java)
file(GLOB other_sources CONFIGURE_DEPENDS ${package}/apps/*.java ${package}/mutator/*.java)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS resources/*)

set(catalog ${CMAKE_CURRENT_SOURCE_DIR}/resources/winnow/workloads/catalog.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalog})
file(READ ${catalog} catalog_text)
string(REGEX MATCHALL "/[^ \n]+\\.jar" application_jars "${catalog_text}")
# The harness prefers the jars in a folder "applications" beside its own.
set(WINNOW_APPLICATIONS "" CACHE PATH "A folder of the applications' jars, in place of Debian's")
if(WINNOW_APPLICATIONS)
  file(COPY ${WINNOW_APPLICATIONS}/ DESTINATION ${CMAKE_BINARY_DIR}/share/winnow/applications)
  list(TRANSFORM application_jars REPLACE "^.*/" ${WINNOW_APPLICATIONS}/)
endif()
list(JOIN application_jars : class_path)

# Release 11 lets the jar run on the last JDK that has CMS.
set(javac ${WINNOW_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 --release 11 -encoding UTF-8 -proc:none
          -Xlint:all,-path,-classfile -Werror -d ${classes})

# The harness and the GC kernels avoid invokedynamic, whose bootstrap would fill a small heap with method handles.
# A fixed date gives the same sources the same jar, whose hash the lab records.
add_custom_command(
  OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/resources ${classes}
  COMMAND ${javac} -XDstringConcat=inline -cp ${classes} ${plain_sources}
  COMMAND ${javac} -cp ${classes}:${class_path} ${other_sources}
  COMMAND ${WINNOW_JDK}/bin/jar --create --file ${jar} --date 2020-01-01T00:00:00Z
          --main-class winnow.workloads.Main -C ${classes} winnow
  DEPENDS ${plain_sources} ${other_sources} ${resources}
  COMMENT "Building workloads.jar"
  VERBATIM)
add_custom_target(winnow_workloads ALL DEPENDS ${jar})
