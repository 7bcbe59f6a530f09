add_executable(tracy_unpack tracy_unpack.cpp)
target_link_libraries(tracy_unpack PRIVATE uses_zstd uses_lz4)

add_executable(early_alerts early_alerts.cpp)
target_link_libraries(early_alerts PRIVATE paceline_stats)
