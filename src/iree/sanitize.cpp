#include "iree/sanitize.hpp"

#include "base/hash.hpp"

namespace paceline {

// The build gives the path of the library that preload/keep_loaded.cpp becomes.
asm(".pushsection .rodata\n"
    "keep_loaded_start: .incbin \"" KEEP_LOADED_LIBRARY "\"\n"
    "keep_loaded_end:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char keep_loaded_start[],
  keep_loaded_end[]; // NOLINT(*-c-arrays)

namespace {

std::optional<fs::path> find_library(std::string_view name) {
  for (const char* folder :
       {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
    const std::vector<fs::path> files = list_folder(folder);
    const auto newest = std::ranges::find_if(files.rbegin(), files.rend(), [&](const fs::path& file) {
      return glob_match(fmt::format("{}.so.?", name), file.filename().string());
    });
    if (newest != files.rend()) {
      return *newest;
    }
  }
  return std::nullopt;
}

} // namespace

Result<std::vector<fs::path>> libraries_to_preload(Sanitizer sanitizer, Store& cache) {
  const std::string_view name = sanitizer == Sanitizer::address ? "libasan" : "liblsan";
  const auto library = find_library(name);
  if (!library) {
    return fail(ErrorKind::unavailable, "--sanitize needs GCC's {}, which comes with the package gcc", name);
  }
  constexpr const char* k_file_name = "keep_loaded.so";
  const std::string_view content(keep_loaded_start, keep_loaded_end);
  const Entry entry = TRY(
    cache.find_or_make(Section::generated, hash_text(content), [&](const fs::path& folder) -> Result<Json> {
      TRY(write_file(folder / k_file_name, content));
      return Json();
    }));
  if (entry.folder.string().find_first_of(" :") != std::string::npos) {
    return bad_input("LD_PRELOAD cannot name a file in {}; choose a --cache-dir without spaces and colons",
                     cache.root().string());
  }
  return std::vector{*library, entry.folder / k_file_name};
}

Environment sanitizer_options() {
  Environment options;
  for (const char* variable : {"ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
    const std::string value = get_env(variable).value_or("");
    if (const auto setting = split_once(value, "suppressions=")) {
      const std::string_view file = setting->second.substr(0, setting->second.find_first_of(":, "));
      if (is_file(file)) {
        options[variable] = fmt::format("{}suppressions='{}'{}", setting->first, absolute_path(file).string(),
                                        setting->second.substr(file.size()));
      }
    }
  }
  return options;
}

bool is_sanitized_build(const fs::path& program) {
  return file_contains(program, "__asan_init") || file_contains(program, "__tsan_init");
}

} // namespace paceline
