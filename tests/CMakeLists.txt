set(CMAKE_INSTALL_RPATH ${compiler_runtime})

# Each subfolder with a CMakeLists.txt holds tests, or things that tests need.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
