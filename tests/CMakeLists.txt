find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The end-to-end tests in e2e/ are run by pytest; see the Makefile.
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE paceline_cli GTest::gmock rapidcheck)
target_compile_options(unit_tests PRIVATE -O0) # tests compile three times faster, and run the same libraries
set_source_files_properties(unit/main.cpp PROPERTIES COMPILE_DEFINITIONS PACELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME unit_tests COMMAND unit_tests)

add_subdirectory(fuzz)
add_subdirectory(stand_ins)
