#pragma once

#include "base/files.hpp"
#include "iree/flags/flag_list.hpp"
#include "iree/parameters.hpp"
#include "plan/sequence.hpp"
#include "tensor/compare.hpp"

namespace paceline {

// Wherever a plan names a file, it holds a location: an absolute path or a URL.
// In a generated model it may also start with k_generated_folder.
inline constexpr std::string_view k_generated_folder = "{dir}";
bool is_url(std::string_view location);
// The file's name, without a URL's query.
fs::path file_name_of(std::string_view location);
std::string resolve_location(std::string_view location, const fs::path& base);

// Where the right outputs come from, when they are not given.
struct Reference {
  std::string target;
  std::string runtime; // a frontend's runtime; the name is checked when the plan is loaded
  std::string place;   // "FILE:LINE" of that name in a suite

  bool is_set() const { return !runtime.empty() || !target.empty(); }
};

// A command that makes a model's source.
struct Generator {
  Strings command; // "{out}" is the file to write, and "{dir}" its folder
  fs::path folder; // where it runs
  Strings depends;
  Strings packages; // from PyPI
};

// The number of items that one call processes, for reporting throughput.
struct Items {
  std::uint64_t count = 0;
  std::string unit; // such as "tokens"
};

struct Model {
  std::string name;
  std::string place; // "FILE:LINE" in a suite; empty for a model named on the command line
  std::string source;
  std::string sha256; // of the source; empty if it is not pinned
  std::optional<Generator> generator;
  std::string function;      // empty for the only one
  std::vector<Value> inputs; // empty to make them from the signature
  std::vector<Parameters> parameters;
  Strings modules;
  std::vector<Value> expected;
  Reference reference;
  Tolerance tolerance;
  Flags flags;
  Sequence sequence; // in place of `function`, `inputs` and `expected`
  std::optional<Items> items;
  std::string python;         // the user's own environment for its frontend
  bool allows_pickle = false; // permits loading a downloaded pickle, which can run code
};

bool is_module(std::string_view location);
bool is_compiled(const Model& model);
// Whether the model has expected outputs or a reference.
bool is_checked(const Model& model);

// Visits every location that a model names, with a word for its role, until `visit` fails.
Result<>
for_each_location(Model& model,
                  const std::function<Result<>(std::string_view role, std::string& location)>& visit);

// How to name a model's setting in advice: as a suite key, or as an option.
std::string setting_name(const Model& model, std::string_view key, std::string_view option);

} // namespace paceline
