# CPack runs this on the installed files, before it packs them.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
if(NOT EXISTS ${prefix}/lib/winnow/jdk/lib/wide/libjvm.so OR NOT EXISTS ${prefix}/lib/winnow/gc_tests)
  message(FATAL_ERROR "A package holds both widths of references and the mock host. scripts/package builds them.")
endif()
execute_process(COMMAND /usr/bin/python3 ${CMAKE_CURRENT_LIST_DIR}/finish_package.py ${CPACK_GENERATOR} ${prefix}
                COMMAND_ERROR_IS_FATAL ANY)
