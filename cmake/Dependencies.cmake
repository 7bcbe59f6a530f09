# scripts/setup.sh installs all of these on Debian.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED)

# Every child is started through this program, so the time to load it counts: link statically where a static
# library exists.
block(PROPAGATE OPENSSL_FOUND)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  find_package(SQLite3 3.35 REQUIRED)
  pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
  pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libzstd liblz4)
endblock()
