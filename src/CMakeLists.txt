# One library for each folder, with its sub-folders. scripts/check_layers.py holds their includes to
# ARCHITECTURE.md.
function(paceline_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/preload/[^/]*$")
  list(TRANSFORM arg_USES PREPEND paceline_)
  add_library(paceline_${folder} STATIC ${sources})
  target_link_libraries(paceline_${folder} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  if(PACELINE_FUZZ AND NOT folder STREQUAL stats) # it parses nothing, and its simulations would crawl
    target_compile_options(paceline_${folder} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

paceline_library(base PRIVATE uses_crypto uses_utf8proc nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(paceline_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(paceline_base PUBLIC static_fmt tl::expected)

paceline_library(stats USES base)
paceline_library(tensor USES base)
paceline_library(trace USES stats PRIVATE uses_zstd uses_lz4)
paceline_library(mlir USES tensor)
paceline_library(diagnose USES base PRIVATE uses_re2)
paceline_library(cache USES base)
paceline_library(device USES base)

paceline_library(iree USES cache device diagnose tensor)
paceline_embed(paceline_iree tracy_capture_script iree/tracy_capture.sh)
add_library(keep_loaded MODULE iree/preload/keep_loaded.cpp)
target_compile_options(keep_loaded PRIVATE -fno-sanitize=all)
target_link_options(keep_loaded PRIVATE -fno-sanitize=all -nostdlib -s)
add_dependencies(paceline_iree keep_loaded)
set_source_files_properties(iree/sanitize.cpp PROPERTIES
  COMPILE_DEFINITIONS KEEP_LOADED_LIBRARY="${CMAKE_CURRENT_BINARY_DIR}/libkeep_loaded.so"
  OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libkeep_loaded.so)

paceline_library(plan USES iree stats)
target_include_directories(paceline_plan SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(plan/file/toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # for its macros

paceline_library(record USES plan trace)
paceline_library(formats USES record)
paceline_library(history USES record PRIVATE uses_sqlite)

paceline_library(stages USES mlir record)
paceline_embed(paceline_stages frontend_scripts stages/frontends/scripts/*.py)
paceline_library(experiments USES stages)
paceline_embed(paceline_experiments known_switches experiments/known_switches.txt)
paceline_embed(paceline_experiments known_recipes experiments/tuning/recipes.txt)
paceline_library(workflows USES experiments formats history)
paceline_library(legacy USES stages)

paceline_library(report USES history stages)
paceline_embed(paceline_report report_style report/exports/report.css)
paceline_embed(paceline_report report_script report/exports/report.js)
paceline_embed(paceline_report site_files report/site/assets/* ${dygraphs_files})

paceline_library(app USES legacy report workflows)

paceline_library(cli USES app PRIVATE CLI11::CLI11)
target_compile_definitions(paceline_cli PRIVATE PACELINE_VERSION="${PROJECT_VERSION}")
paceline_embed(paceline_cli starter_files cli/starter/*)
paceline_embed(paceline_cli regression_model cli/demo/matmul.mlir)
paceline_embed(paceline_cli miscompiled_model cli/demo/resnet_block.mlir)

# These mostly wait for files and other programs, so optimising them fully would slow the build for no gain.
foreach(folder diagnose cache device iree plan formats stages experiments workflows legacy app cli)
  target_compile_options(paceline_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

add_executable(paceline main.cpp)
target_link_libraries(paceline PRIVATE paceline_cli)
