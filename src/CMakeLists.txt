# One library for each folder. scripts/check_layers.py holds their includes to ARCHITECTURE.md.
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

paceline_library(base PRIVATE OpenSSL::Crypto nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(paceline_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(paceline_base PUBLIC static_fmt tl::expected)

paceline_library(stats USES base)
paceline_library(tensor USES base)
paceline_library(trace USES base PRIVATE PkgConfig::codecs)
paceline_library(diagnose USES base PRIVATE PkgConfig::re2)
paceline_library(cache USES base)
paceline_library(device USES base)

paceline_library(plan USES device stats tensor)
target_include_directories(paceline_plan SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(plan/toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # for its macros
paceline_library(iree USES cache device diagnose tensor)
paceline_embed(paceline_iree tracy_capture_script ${CMAKE_CURRENT_SOURCE_DIR}/iree/tracy_capture.sh)
add_library(keep_loaded MODULE iree/preload/keep_loaded.cpp)
target_compile_options(keep_loaded PRIVATE -fno-sanitize=all)
target_link_options(keep_loaded PRIVATE -fno-sanitize=all -nostdlib -s)
add_dependencies(paceline_iree keep_loaded)
set_source_files_properties(iree/sanitize.cpp PROPERTIES
  COMPILE_DEFINITIONS KEEP_LOADED_LIBRARY="${CMAKE_CURRENT_BINARY_DIR}/libkeep_loaded.so"
  OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libkeep_loaded.so)

paceline_library(record USES diagnose plan trace)

paceline_library(stages USES iree record)
paceline_embed(paceline_stages onnxruntime_script ${CMAKE_CURRENT_SOURCE_DIR}/stages/run_onnxruntime.py)
paceline_library(formats USES record)
paceline_library(history USES record PRIVATE SQLite::SQLite3 ${CMAKE_DL_LIBS})

paceline_library(workflows USES formats stages)
paceline_embed(paceline_workflows known_switches ${CMAKE_CURRENT_SOURCE_DIR}/workflows/known_switches.txt)
paceline_library(report USES history)
paceline_embed(paceline_report report_style ${CMAKE_CURRENT_SOURCE_DIR}/report/report.css)
file(GLOB site CONFIGURE_DEPENDS report/site/*)
paceline_embed(paceline_report site_files ${site} ${DYGRAPHS}/dygraph.min.js ${DYGRAPHS}/dygraph.min.css)

paceline_library(cli USES report workflows PRIVATE CLI11::CLI11)
set_source_files_properties(cli/commands.cpp PROPERTIES COMPILE_DEFINITIONS PACELINE_VERSION="${PROJECT_VERSION}")
file(GLOB starter_suite CONFIGURE_DEPENDS cli/starter/*)
paceline_embed(paceline_cli starter_files ${starter_suite})
paceline_embed(paceline_cli regression_model ${CMAKE_CURRENT_SOURCE_DIR}/cli/demo/matmul.mlir)

add_executable(paceline main.cpp)
target_link_libraries(paceline PRIVATE paceline_cli)
