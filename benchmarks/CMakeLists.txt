add_executable(tracy_unpack tracy_unpack.cpp)
target_link_libraries(tracy_unpack PRIVATE PkgConfig::codecs)
