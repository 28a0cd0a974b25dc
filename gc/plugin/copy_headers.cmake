# Copies HEADERS from ROOT to INCLUDE, and writes STAMP. Any change to a header can change a layout, so the stamp
# holds a digest of them all. loader.cpp reads it.
set(digests "")
foreach(header ${HEADERS})
  configure_file(${ROOT}/${header} ${INCLUDE}/${header} COPYONLY)
  file(SHA256 ${ROOT}/${header} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${STAMP} "extern \"C\" [[gnu::used, gnu::retain]] const char winnow_plugin_stamp[] =\n"
                    "    \"winnow-plugin-stamp ${VERSION} ${BITS} ${digest}\";\n")
