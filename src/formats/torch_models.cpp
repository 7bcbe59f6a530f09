#include "formats/torch_models.hpp"

#include "base/json/json5.hpp"
#include "plan/case.hpp"

#include <cmath>

namespace paceline {
namespace {

struct Test {
  fs::path file;
  std::string name;
  Json json;
  std::string module; // the last, whose function is called
  std::string skip;   // why it cannot run as it is

  bool is_compstat() const { return json["type"].text() == "compstat"; }
};

Strings texts_in(const Json& list) {
  Strings texts(list.items().size());
  std::ranges::transform(list.items(), texts.begin(), &Json::text);
  return texts;
}

// Turns a path into a bare TOML key, which is also a valid name because it has no '/'.
std::string bare_name(std::string_view path) {
  std::string name = replace_all(path, "://", "-");
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, '-');
  return name;
}

// Strings are written as in JSON, which TOML reads the same way.
std::string text_line(std::string_view key, std::string_view text) {
  return text.empty() ? "" : fmt::format("{} = {}\n", key, json_string(text));
}

std::string list_line(std::string_view key, Strings texts) {
  std::ranges::transform(texts, texts.begin(), json_string);
  return texts.empty() ? "" : fmt::format("{} = [{}]\n", key, join(texts, ", "));
}

std::string reason_to_skip(const Json& test) {
  if (test["modules"].items().size() > 1) {
    return "it links several modules; compile all but the last, and list them in `modules`";
  }
  const auto is_random = [](const Json& weights) { return weights["type"].text() == "random"; };
  return std::ranges::any_of(test["weights"].items(), is_random)
           ? "its weights are random; make a file of them, and list it in `parameters`"
           : "";
}

Result<std::vector<Test>> tests_below(const fs::path& folder) {
  std::vector<Test> tests;
  for (const fs::path& file : files_below(folder)) {
    const Json json = ending_of(file) == ".json" ? TRY(read_json_file(file)) : Json();
    if (!has(Strings{"quality", "benchmark", "compstat"}, json["type"].text()) || json["markers"].is_null()) {
      continue;
    }
    const Strings modules = texts_in(json["modules"]);
    Test test{.file = file,
              .name = bare_name(file.lexically_relative(folder).replace_extension().string()),
              .json = json,
              .module = modules.empty() ? json["module"].text() : modules.back(),
              .skip = reason_to_skip(json)};
    if (test.module.empty()) {
      return bad_input("{} names no module; add `{}`", display_path(file),
                       test.is_compstat() ? "module" : "modules");
    }
    if (const auto other = std::ranges::find(tests, test.name, &Test::name); other != tests.end()) {
      return bad_input("{} and {} would both be called {}; rename one", display_path(other->file),
                       display_path(file), test.name);
    }
    tests.push_back(std::move(test));
  }
  return tests;
}

Result<std::string> limits_line(const Json& test) {
  constexpr double k_default_factor = 1.1;
  for (const char* key :
       {"golden_time_ms", "tolerance_factor", "golden_dispatch_count", "golden_binary_size"}) {
    if (!test[key].is_null() && test[key].number().value_or(0) <= 0) {
      return bad_input("`{}` must be a positive number", key);
    }
  }
  Strings limits;
  if (const auto time = test["golden_time_ms"].number()) {
    limits.push_back(fmt::format("latency = \"{:.9g}ms\"",
                                 *time * test["tolerance_factor"].number().value_or(k_default_factor)));
  }
  if (const auto count = test["golden_dispatch_count"].number()) {
    limits.push_back(fmt::format("dispatch_count = {:.0f}", *count));
  }
  if (const auto size = test["golden_binary_size"].number()) {
    limits.push_back(fmt::format("module_size = \"{:.0f}B\"", *size));
  }
  return limits.empty() ? "" : fmt::format("limits = {{ {} }}\n", join(limits, ", "));
}

// IREE reads a threshold's leading number, and its own tests write them as C does: 0.2f.
Result<std::string> tolerance_line(const FlagList& run_flags) {
  std::optional<double> widest;
  for (const Flag& flag : run_flags) {
    if (glob_match("expected_*_threshold", flag.name())) {
      const std::string text = to_lower(trim(flag.value()));
      const double threshold =
        parse_number<double>(text.ends_with('f') ? text.substr(0, text.size() - 1) : text).value_or(-1);
      if (!std::isfinite(threshold) || threshold < 0) {
        return bad_input("{} has no threshold that can be read; write a number, such as 0.2",
                         printable(flag.text()));
      }
      widest = std::max(widest.value_or(0), threshold);
    }
  }
  return widest ? fmt::format("tolerance = {{ atol = {}, rtol = 0 }}\n", *widest) : "";
}

std::string driver_of(const Test& test) {
  return FlagList(texts_in(test.json["run_args"])).value("device").value_or("local-task");
}

// A suite has no compile-only cases, so a compstat test's limits go to a test that runs the same module.
const Test& carrier_of(const Test& test, const std::vector<Test>& tests) {
  const auto carrier = std::ranges::find_if(tests, [&](const Test& other) {
    return !other.is_compstat() && other.skip.empty() && other.module == test.module;
  });
  return test.is_compstat() && carrier != tests.end() ? *carrier : test;
}

class Converter {
public:
  Converter(fs::path tests, fs::path suite_folder)
    : m_tests(std::move(tests)), m_suite_folder(std::move(suite_folder)) {}

  Result<> add(const Test& test, const Test& carrier) {
    const std::string device = bare_name(driver_of(carrier));
    const std::string target = bare_name(test.module);
    if (&carrier == &test) {
      const fs::path file = TRY(module_file(test.module));
      const Json module = TRY(read_json_file(file));
      if (module["mlir"].text().empty()) {
        return bad_input("its module {} has no `mlir`", display_path(file));
      }
      m_models += TRY(model_table(test, location(module["mlir"].text(), file)));
      m_shared["targets." + target] = "flags = []\n";
      if (const Strings flags = texts_in(module["compiler_flags"]); !flags.empty()) {
        m_shared["targets." + target] = list_line("flags", flags);
      }
      m_shared["devices." + device] = text_line("driver", driver_of(test));
    }
    Strings presets = texts_in(test.json["markers"]);
    presets.push_back(test.json["type"].text());
    const std::string limits = TRY(limits_line(test.json));
    m_benchmarks +=
      fmt::format("\n[[benchmarks]] # {}\n{}{}{}{}{}{}", test.name, list_line("models", {carrier.name}),
                  list_line("targets", {target}), list_line("devices", {device}),
                  list_line("presets", presets), limits, text_line("skip", test.skip));
    return {};
  }

  std::string tables() const {
    std::string text = m_models;
    for (const auto& [name, keys] : m_shared) {
      text += fmt::format("\n[{}]\n{}", name, keys);
    }
    return text + m_benchmarks;
  }

private:
  // Module names start from a folder that the tests do not name: theirs, or one above it.
  Result<fs::path> module_file(const std::string& name) const {
    for (fs::path folder = m_tests; folder.has_relative_path(); folder = folder.parent_path()) {
      if (fs::path file = folder / (name + ".json"); is_file(file)) {
        return file;
      }
    }
    return bad_input("its module {}.json is not in {} or a folder above; name a folder that holds both", name,
                     display_path(m_tests));
  }

  std::string location(const std::string& text, const fs::path& named_in) const {
    return is_url(text)
             ? text
             : absolute_path(text, named_in.parent_path()).lexically_relative(m_suite_folder).string();
  }

  Strings values(const Test& test, std::string_view key, const Strings& from_flags) const {
    Strings texts;
    for (const Json& entry : test.json[key].items()) {
      std::string text = entry["value"].text();
      if (const std::string url = entry["url"].text(); !url.empty()) {
        text += (text.empty() ? "@" : "=@") + location(url, test.file);
      }
      texts.push_back(std::move(text));
    }
    append(texts, from_flags);
    return texts;
  }

  Result<std::string> model_table(const Test& test, const std::string& source) const {
    FlagList flags(texts_in(test.json["run_args"]));
    Strings parameters = flags.take_all("parameters");
    for (const Json& weights : test.json["weights"].items()) {
      if (const std::string url = weights["url"].text(); !url.empty()) {
        const std::string scope = weights["scope"].text();
        parameters.push_back((scope.empty() ? "" : scope + "=") + location(url, test.file));
      }
    }
    std::string table = fmt::format("\n[models.{}]\n{}", test.name, text_line("source", source));
    table += text_line("function", flags.take("function").value_or(""));
    table += list_line("inputs", values(test, "inputs", flags.take_all("input")));
    table += list_line("expected", values(test, "expected_outputs", flags.take_all("expected_output")));
    table += list_line("parameters", parameters);
    table += TRY(tolerance_line(flags));
    // paceline chooses its own repetitions, and compares outputs itself.
    const FlagList kept = flags.only([](const Flag& flag) {
      const std::string_view name = flag.name();
      return name != "device" && name != "output" && !name.starts_with("benchmark_") &&
             !name.starts_with("expected_");
    });
    return table + list_line("run_flags", kept.words());
  }

  fs::path m_tests;
  fs::path m_suite_folder;
  std::string m_models;
  std::map<std::string, std::string> m_shared; // the keys of each table that several tests may use
  std::string m_benchmarks;
};

} // namespace

Result<ConvertedSuite> convert_torch_models(const fs::path& tests, const fs::path& suite_folder) {
  if (!is_folder(tests)) {
    return bad_input("{} is no folder; name the one that holds the JSON tests", display_path(tests));
  }
  const std::vector<Test> found = TRY(tests_below(tests));
  if (found.empty()) {
    return bad_input(
      "{} holds no test: no JSON file in it has `markers` and the `type` quality, benchmark or compstat",
      display_path(tests));
  }
  Converter converter(tests, suite_folder);
  Strings warnings;
  for (const Test& test : found) {
    const Test& carrier = carrier_of(test, found);
    TRY(at(display_path(test.file), converter.add(test, carrier)));
    if (!test.skip.empty()) {
      warnings.push_back(fmt::format("{} is skipped: {}", test.name, test.skip));
    } else if (carrier.is_compstat()) {
      warnings.push_back(fmt::format("{} only compiles, but paceline also runs it, so it may need a "
                                     "`function`, `inputs`, `parameters` or another device",
                                     test.name));
    }
  }
  return ConvertedSuite{converter.tables(), warnings};
}

} // namespace paceline
