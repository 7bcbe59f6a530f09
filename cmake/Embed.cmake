# Compiles the files that match the patterns into `target`.
# They are listed, by their names, in what `std::span<const EmbeddedFile>
# <function>()` returns; see base/embedded.hpp.
function(paceline_embed target function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(entries "")
  foreach(file IN LISTS files)
    file(READ ${file} hex HEX)
    string(LENGTH "${hex}" digits)
    math(EXPR size "${digits} / 2")
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    get_filename_component(name ${file} NAME)
    string(APPEND entries "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  file(CONFIGURE OUTPUT ${function}.cpp @ONLY CONTENT [[
#include "base/embedded.hpp"
namespace paceline {
std::span<const EmbeddedFile> @function@() {
  static constexpr EmbeddedFile files[] = {
@entries@  };
  return files;
}
}
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
