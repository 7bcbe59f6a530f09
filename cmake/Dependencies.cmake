# scripts/setup.sh installs all of these on Debian.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED)

# The wheel may need no library, and every child is started through this program, so the time to load it counts:
# link statically.
block(PROPAGATE OPENSSL_FOUND)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  find_package(SQLite3 3.35 REQUIRED)
  pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
  pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libzstd liblz4)
endblock()

if(fmt_VERSION MATCHES "^9\\.")
  add_library(static_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt9.cpp)
  target_include_directories(static_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(static_fmt ALIAS fmt::fmt-header-only)
endif()
