#include "plan/file/suite_file.hpp"

#include "device/machine.hpp"
#include "device/remote.hpp"
#include "iree/flags/flag_files.hpp"
#include "iree/releases.hpp"
#include "plan/file/sequence_table.hpp"
#include "plan/model_settings.hpp"
#include "plan/sweep.hpp"

#include <sched.h>

#include <set>

namespace paceline {
namespace {

using TextReader = std::function<Result<std::string>(const TomlValue&)>;

TextReader name_among(std::string_view noun, const Strings& known) {
  return [noun, known,
          index = std::set(known.begin(), known.end())](const TomlValue& value) -> Result<std::string> {
    std::string name = TRY(value.text());
    if (!index.contains(name)) {
      TRY(value.check(check_known(noun, name, known)));
    }
    return name;
  };
}

// For a list in which a sweep's name stands for all its points.
using NamesReader = std::function<Result<Strings>(const TomlValue&)>;

NamesReader names_among(std::string_view noun, const Strings& known) {
  std::map<std::string, Strings> meanings;
  for (const std::string& name : known) {
    if (const auto point = parse_sweep_point(name)) {
      meanings[point->family].push_back(name);
    }
  }
  for (const std::string& name : known) {
    meanings.try_emplace(name, Strings{name}); // a sweep of `local` hides the built-in device
  }
  return
    [meanings, read_name = name_among(noun, with_families(known))](const TomlValue& list) -> Result<Strings> {
      Strings names;
      for (const TomlValue& item : list.items()) {
        append(names, meanings.at(TRY(read_name(item))));
      }
      return names;
    };
}

Result<Items> read_items(const TomlValue& value) {
  const bool is_number = value.scalar.number().has_value();
  return value.check(parse_items(is_number ? std::to_string(TRY(value.count())) : TRY(value.text())));
}

// Rejects the model-level settings that a sequence gives for each call instead.
Result<> check_sequence_stands_alone(const TomlValue& table, const Model& model) {
  if (model.sequence.empty()) {
    return {};
  }
  if (!model.function.empty() || !model.inputs.empty() || !model.expected.empty()) {
    return table.error("has `calls`, so `function`, `inputs` and `expected` belong to each call");
  }
  if (!model.reference.runtime.empty()) {
    return table.error(
      "has `calls`, but a reference runtime makes only one call; give `expected`, or a reference `target`");
  }
  return {};
}

Result<Tolerance> read_tolerance(const TomlValue& table) {
  TRY(table.expect_keys({"atol", "rtol", "ulps", "cosine", "int_atol"}));
  Tolerance tolerance;
  TRY(read_key(table, "atol", tolerance.atol, &TomlValue::number));
  TRY(read_key(table, "rtol", tolerance.rtol, &TomlValue::number));
  TRY(read_key(table, "ulps", tolerance.ulps, &TomlValue::count));
  TRY(read_key(table, "cosine", tolerance.cosine, &TomlValue::number));
  TRY(read_key(table, "int_atol", tolerance.int_atol, &TomlValue::count));
  TRY(table.check(check_tolerance(tolerance)));
  return tolerance;
}

Result<std::string> read_sha256(const TomlValue& value) {
  std::string hash = to_lower(trim(TRY(value.text())));
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return value.error("must be 64 hex digits, as sha256sum prints them");
  }
  return hash;
}

Result<int> read_core(const TomlValue& value) {
  const std::uint64_t core = TRY(value.count());
  return core < CPU_SETSIZE ? Result<int>(static_cast<int>(core))
                            : value.error(fmt::format("there is no core {}", core));
}

Result<Environment> read_environment(const TomlValue& table) {
  TRY(table.expect_table());
  Environment env;
  for (const TomlValue& variable : table.children) {
    if (variable.key.empty() || contains(variable.key, "=")) {
      return variable.error("is not the name of an environment variable");
    }
    const auto* integer = variable.scalar.get_if<std::int64_t>();
    env[variable.key] = integer != nullptr ? std::to_string(*integer) : TRY(variable.text());
  }
  return env;
}

Result<Strings> read_command(const TomlValue& value) {
  if (contains(value.scalar.text(), " ")) {
    return value.error(R"(no shell runs this, so write a list of words, as in ["sh", "-c", "echo hi"])");
  }
  return value.texts();
}

Result<> read_address(const TomlValue& table, Transport& transport) {
  for (const RemoteTransport& remote : remote_transports()) {
    if (const TomlValue* value = table.find(remote.key)) {
      if (transport.kind != TransportKind::local) {
        return value->error("is a second way to the same device; keep one");
      }
      transport.kind = remote.kind;
      transport.address = TRY(value->texts());
      TRY(value->check(remote.check_address(transport.address)));
    }
  }
  return {};
}

Result<Duration> read_duration(const TomlValue& value) {
  const std::string text =
    value.scalar.number() ? fmt::format("{}", value.scalar.number().value_or(0)) : TRY(value.text());
  return value.check(parse_duration(text));
}

Result<Duration> read_warmup(const TomlValue& value) {
  const Duration warmup = TRY(read_duration(value));
  return warmup <= 30s ? Result<Duration>(warmup)
                       : value.error("must be at most 30s, since every timed process warms up anew");
}

Result<double> read_bound(Metric metric, const TomlValue& value) {
  if (quantity_of(metric) == Quantity::time) {
    return to_ns(TRY(read_duration(value)));
  }
  const bool has_unit = quantity_of(metric) == Quantity::bytes && !value.scalar.number();
  return static_cast<double>(has_unit ? TRY(value.check(parse_size(TRY(value.text())))) : TRY(value.count()));
}

Result<std::vector<Limit>> read_limits(const TomlValue& table) {
  TRY(table.expect_keys(names_of<Metric>()));
  std::vector<Limit> limits;
  for (const TomlValue& value : table.children) {
    const Metric metric = parse_enum<Metric>(value.key).value_or(Metric::latency);
    limits.push_back({metric, TRY(read_bound(metric, value))});
  }
  return limits;
}

Result<ExpectedFailure> read_xfail(const TomlValue& table) {
  TRY(table.expect_keys({"stage", "reason"}));
  ExpectedFailure xfail;
  TRY(read_key(table, "stage", xfail.stage, &TomlValue::choice<Stage>));
  TRY(read_key(table, "reason", xfail.reason, &TomlValue::text));
  return xfail;
}

Result<> read_preset(const TomlValue& table, Preset& preset) {
  TRY(table.expect_keys({"trace"}));
  return read_key(table, "trace", preset.trace, &TomlValue::choice<TraceLevel>);
}

// Each part is read after the parts that it may name.
class SuiteReader {
public:
  explicit SuiteReader(fs::path folder) : m_suite{.folder = std::move(folder)} {}

  Result<Suite> read_all(const TomlValue& root) {
    if (const TomlValue* format = root.find("format");
        format != nullptr && TRY(format->count()) != k_suite_format) {
      return format->error(fmt::format("this paceline reads format {}; update paceline", k_suite_format));
    }
    TRY(root.expect_keys(
      {"format", "iree", "history", "models", "targets", "devices", "presets", "benchmarks"}));
    TRY(read_key(root, "iree", m_suite.iree, toolchain()));
    TRY(read_key(root, "history", m_suite.history, location()));
    TRY(read_named(root, "targets", m_suite.targets, std::bind_front(&SuiteReader::read_target, this)));
    m_target_name = name_among("target", names_in(all_targets(m_suite)));
    TRY(read_named(root, "devices", m_suite.devices, std::bind_front(&SuiteReader::read_device, this)));
    m_device_name = name_among("device", names_in(all_devices(m_suite)));
    m_device_names = names_among("device", names_in(all_devices(m_suite)));
    TRY(read_fallbacks(root));
    TRY(read_named(root, "presets", m_suite.presets, read_preset));
    TRY(read_named(root, "models", m_suite.models, std::bind_front(&SuiteReader::read_model, this)));
    m_model_names = names_among("model", names_in(m_suite.models));
    TRY(read_list(root, "benchmarks", m_suite.benchmarks,
                  [&](const TomlValue& table) { return read_benchmark(table); }));
    add_plain_presets();
    return std::move(m_suite);
  }

private:
  template <typename T>
  static Result<> read_named(const TomlValue& root, std::string_view key, std::vector<T>& items,
                             const auto& read_item) {
    if (const TomlValue* section = root.find(key)) {
      for (const TomlValue& table : section->children) {
        if (section->type != TomlValue::Type::table || table.type != TomlValue::Type::table) {
          return table.error(fmt::format("belongs under a heading with a name, as in [{}.NAME]", key));
        }
        TRY(at(table.place, check_name(table.key)));
        T item;
        item.name = table.key;
        TRY(read_item(table, item));
        items.push_back(std::move(item));
      }
      TRY(section->expect_table());
    }
    return {};
  }

  TextReader location() const {
    return [this](const TomlValue& value) -> Result<std::string> {
      return resolve_location(TRY(value.text()), m_suite.folder);
    };
  }

  // A release stays a number, and anything else is a folder.
  TextReader toolchain() const {
    return [this](const TomlValue& value) -> Result<std::string> {
      const std::string spec = TRY(value.text());
      return is_release(spec) ? spec : resolve_location(spec, m_suite.folder);
    };
  }

  Result<Flags> read_flags(const TomlValue& table) const {
    const auto resolved = [&](const TomlValue& value) -> Result<FlagList> {
      return value.check(resolve_flags(TRY(value.texts()), m_suite.folder));
    };
    Flags flags;
    TRY(read_key(table, "flags", flags.compile, resolved));
    TRY(read_key(table, "run_flags", flags.run, resolved));
    TRY(read_key(table, "benchmark_flags", flags.benchmark, resolved));
    TRY(read_key(table, "import_flags", flags.import, &TomlValue::texts));
    return flags;
  }

  Result<> read_target(const TomlValue& table, Target& target) const {
    TRY(table.expect_keys({"flags"}));
    target.flags = TRY(read_flags(table)).compile;
    return {};
  }

  Result<> read_device(const TomlValue& table, DeviceSpec& device) const {
    Strings keys{"driver", "targets", "cores",          "run_flags",      "benchmark_flags",
                 "env",    "wrapper", "runtime",        "traced_runtime", "kernel_zone",
                 "arch",   "expect",  "before",         "after",          "fallback",
                 "sweep",  "warmup",  "allow_broadcast"};
    for (const RemoteTransport& remote : remote_transports()) {
      keys.emplace_back(remote.key);
    }
    TRY(table.expect_keys(keys));
    TRY(read_key(table, "driver", device.driver, &TomlValue::text));
    if (device.driver.empty()) {
      return table.error("has an empty `driver`; name one, such as local-task, or leave the key out");
    }
    TRY(read_list(table, "targets", device.targets, m_target_name));
    TRY(read_list(table, "cores", device.transport.cores, read_core));
    TRY(read_key(table, "env", device.transport.env, read_environment));
    TRY(read_key(table, "wrapper", device.transport.wrapper, read_command));
    TRY(read_key(table, "runtime", device.runtime, toolchain()));
    TRY(read_key(table, "traced_runtime", device.traced_runtime, location()));
    TRY(read_key(table, "kernel_zone", device.kernel_zone, &TomlValue::text));
    TRY(read_key(table, "allow_broadcast", device.allows_broadcast, &TomlValue::flag));
    TRY(read_key(table, "warmup", device.warmup, read_warmup));
    TRY(read_address(table, device.transport));
    TRY(read_key(table, "arch", device.arch, &TomlValue::text));
    TRY(read_key(table, "expect", device.expect, &TomlValue::text));
    TRY(read_key(table, "before", device.before, read_command));
    TRY(read_key(table, "after", device.after, read_command));
    device.flags = TRY(read_flags(table));
    // These run in another folder, where the suite's files would not be found. On another machine, paths
    // are that machine's, and stay as they are.
    for (Strings* command : Machine(device.transport).is_this_host()
                              ? std::vector{&device.transport.wrapper, &device.before, &device.after}
                              : std::vector{&device.transport.address}) {
      for (std::string& word : *command) {
        if (word.find_first_of("./") != std::string::npos && is_file(m_suite.folder / word)) {
          word = resolve_location(word, m_suite.folder);
        }
      }
    }
    return {};
  }

  // Runs after all devices are read, since a fallback may name a later device.
  Result<> read_fallbacks(const TomlValue& root) {
    for (std::size_t i = 0; i < m_suite.devices.size(); ++i) {
      if (const TomlValue* table = root.find("devices")->children[i].find("fallback")) {
        TRY(table->expect_keys({"target", "device"}));
        Fallback& fallback = m_suite.devices[i].fallback.emplace(Fallback{.device = "local"});
        TRY(read_key(*table, "target", fallback.target, m_target_name));
        TRY(read_key(*table, "device", fallback.device, m_device_name));
        if (fallback.device == m_suite.devices[i].name) {
          return table->error("must name another device");
        }
      }
    }
    return {};
  }

  Result<Reference> read_reference(const TomlValue& table) const {
    TRY(table.expect_keys({"target", "runtime"}));
    if (table.children.size() != 1) {
      return table.error("needs either a `target` or a `runtime`");
    }
    Reference reference;
    TRY(read_key(table, "target", reference.target, m_target_name));
    TRY(read_key(table, "runtime", reference.runtime, &TomlValue::text));
    reference.place = table.children.front().place;
    if (!reference.is_set()) {
      return table.error("has an empty `runtime`; name one");
    }
    return reference;
  }

  Result<> read_source(const TomlValue& table, Model& model) const {
    TRY(read_key(table, "source", model.source, location()));
    TRY(read_key(table, "sha256", model.sha256, read_sha256));
    const TomlValue* const generate = table.find("generate");
    if (generate == nullptr) {
      return model.source.empty() ? table.error("has no source; add one, as in source = \"model.mlir\"")
                                  : Result<>();
    }
    if (!model.source.empty()) {
      return table.error("has both `source` and `generate`; keep one");
    }
    TRY(generate->expect_keys({"command", "depends", "packages", "output"}));
    Generator generator{.folder = m_suite.folder};
    std::string output;
    TRY(read_key(*generate, "command", generator.command, read_command));
    TRY(read_list(*generate, "depends", generator.depends, location()));
    TRY(read_key(*generate, "packages", generator.packages, &TomlValue::texts));
    TRY(read_key(*generate, "output", output, &TomlValue::text));
    if (generator.command.empty() || output.empty() || contains(output, "/")) {
      return generate->error(
        "needs a `command`, and as `output` the name of the file that it writes to {out}");
    }
    model.source = fmt::format("{}/{}", k_generated_folder, output);
    model.generator = std::move(generator);
    return {};
  }

  Result<> read_values(const TomlValue& table, Model& model) const {
    const auto value_by = [&](auto parse) {
      return [&, parse](const TomlValue& item) -> Result<Value> {
        return item.check(parse(TRY(item.text()), m_suite.folder));
      };
    };
    TRY(read_list(table, "inputs", model.inputs, value_by(parse_input)));
    TRY(read_list(table, "expected", model.expected, value_by(parse_expected)));
    return read_list(table, "parameters", model.parameters, [&](const TomlValue& item) -> Result<Parameters> {
      return parse_parameters(TRY(item.text()), m_suite.folder);
    });
  }

  Result<> read_model(const TomlValue& table, Model& model) {
    TRY(table.expect_keys({"source",       "sha256",    "generate",        "function",         "inputs",
                           "parameters",   "modules",   "expected",        "reference",        "tolerance",
                           "flags",        "run_flags", "benchmark_flags", "import_flags",     "python",
                           "allow_pickle", "calls",     "buffers",         "expected_buffers", "items",
                           "sweep"}));
    model.place = table.place;
    TRY(read_source(table, model));
    TRY(read_key(table, "function", model.function, &TomlValue::text));
    TRY(read_list(table, "modules", model.modules, location()));
    TRY(read_values(table, model));
    TRY(read_key(table, "reference", model.reference,
                 [&](const TomlValue& value) { return read_reference(value); }));
    TRY(read_key(table, "tolerance", model.tolerance, read_tolerance));
    TRY(read_key(table, "python", model.python, [&](const TomlValue& value) -> Result<std::string> {
      return resolve_python(TRY(value.text()), m_suite.folder);
    }));
    TRY(read_key(table, "allow_pickle", model.allows_pickle, &TomlValue::flag));
    TRY(read_key(table, "items", model.items, read_items));
    model.sequence = TRY(read_sequence(table, m_suite.folder));
    model.flags = TRY(read_flags(table));
    for (const auto& [key, flag] :
         {std::pair("function", "function"), {"inputs", "input"}, {"expected", "expected_output"}}) {
      if (table.find(key) != nullptr && !model.flags.run.named(flag).words().empty()) {
        m_suite.warnings.push_back(fmt::format(
          "{}: `{}` is not used, because the run flags have --{}; keep one", table.place, key, flag));
      }
    }
    TRY(table.check(adopt_run_flags(model, model.flags.run, m_suite.folder)));

    if ((!model.expected.empty() || has_expected(model.sequence)) && table.find("reference") != nullptr) {
      return table.error("has both `expected` and `reference`; keep one");
    }
    return check_sequence_stands_alone(table, model);
  }

  Result<Benchmark> read_benchmark(const TomlValue& table) const {
    TRY(table.expect_keys({"models", "targets", "devices", "presets", "limits", "xfail", "skip"}));
    Benchmark benchmark;
    TRY(read_key(table, "models", benchmark.models, m_model_names));
    TRY(read_list(table, "targets", benchmark.targets, m_target_name));
    TRY(read_key(table, "devices", benchmark.devices, m_device_names));
    TRY(read_key(table, "presets", benchmark.presets, &TomlValue::texts));
    TRY(read_key(table, "limits", benchmark.limits, read_limits));
    TRY(read_key(table, "xfail", benchmark.xfail, read_xfail));
    TRY(read_key(table, "skip", benchmark.skip, &TomlValue::text));
    for (const std::string_view key : {"models", "targets", "devices"}) {
      if (const TomlValue* list = table.find(key); list != nullptr && list->items().empty()) {
        return list->error("is empty; leave it out to mean all");
      }
    }
    return benchmark;
  }

  // A preset needs a table only if it has settings.
  void add_plain_presets() {
    const Strings declared = names_in(m_suite.presets);
    std::set known(declared.begin(), declared.end());
    for (const Benchmark& benchmark : m_suite.benchmarks) {
      for (const std::string& name : benchmark.presets) {
        if (known.insert(name).second) {
          m_suite.presets.push_back({.name = name});
        }
      }
    }
  }

  Suite m_suite;
  TextReader m_target_name;
  TextReader m_device_name;
  NamesReader m_device_names;
  NamesReader m_model_names;
};

} // namespace

Result<Suite> parse_suite(std::string_view text, const fs::path& file) {
  constexpr std::size_t k_most_of_a_kind = 10'000; // entries refer to each other, so work is quadratic
  const TomlValue root = TRY(with_sweeps_expanded(TRY(parse_toml(text, display_path(file)))));
  for (const TomlValue& kind : root.children) {
    if (kind.children.size() > k_most_of_a_kind) {
      return kind.error(
        fmt::format("has more than {} entries, which is the limit; split the suite", k_most_of_a_kind));
    }
  }
  Suite suite = TRY(SuiteReader(absolute_path(file).parent_path()).read_all(root));
  if (suite.models.empty()) {
    return bad_input("{} declares no model; add [models.NAME] with source = \"model.mlir\"",
                     display_path(file));
  }
  return suite;
}

Result<Suite> read_suite(const fs::path& file) {
  constexpr std::uint64_t k_largest_suite = 16'000'000;
  return parse_suite(TRY(read_file(file, k_largest_suite)), file);
}

} // namespace paceline
