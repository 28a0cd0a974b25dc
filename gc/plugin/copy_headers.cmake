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
file(CONFIGURE OUTPUT ${STAMP} @ONLY CONTENT [[
#if WINNOW_WIDE_REFS
#define REFERENCE_BITS "64"
#else
#define REFERENCE_BITS "32"
#endif
extern "C" __attribute__((used, retain)) const char winnow_plugin_stamp[] =
    "winnow-plugin-stamp @VERSION@ " REFERENCE_BITS " @digest@";
]])
file(TOUCH ${STAMP})
