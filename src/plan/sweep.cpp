#include "plan/sweep.hpp"

#include <set>

namespace paceline {
namespace {

constexpr std::size_t k_most_points = 100;
constexpr std::uint64_t k_most_cores = 1024;
constexpr std::size_t k_most_copied_bytes = 100'000'000;

bool is_variable_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

// Replaces `mark` with `number` recursively. Returns whether the mark occurred in any key other than `items`.
bool fill_in(TomlValue& value, const std::string& mark, std::uint64_t number) {
  bool is_used = false;
  if (const std::string text = value.scalar.text(); contains(text, mark)) {
    const bool wants_number = text == mark && (value.key == "repeat" || value.key == "step");
    value.scalar = wants_number ? Json(number) : Json(replace_all(text, mark, std::to_string(number)));
    is_used = value.key != "items";
  }
  for (TomlValue& child : value.children) {
    is_used = fill_in(child, mark, number) || is_used;
  }
  return is_used;
}

std::size_t bytes_in(const TomlValue& value) {
  std::size_t bytes = sizeof(TomlValue) + value.place.size() + value.scalar.text().size();
  for (const TomlValue& child : value.children) {
    bytes += bytes_in(child);
  }
  return bytes;
}

// Gives the device the first `count` of its listed cores, or cores 0 to count - 1 if it lists none.
Result<> give_cores(TomlValue& device, const TomlValue& sweep, std::uint64_t count) {
  const TomlValue* const listed = device.find(k_cores_variable);
  TomlValue cores{.key = std::string(k_cores_variable), .place = sweep.place, .type = TomlValue::Type::list};
  if (listed != nullptr) {
    cores.children = listed->items();
  }
  if (count == 0 || count > (listed != nullptr ? cores.children.size() : k_most_cores)) {
    return sweep.error(
      fmt::format("the device cannot have {} of its `cores`; these are counts, from 1", count));
  }
  for (std::uint64_t core = cores.children.size(); core < count; ++core) {
    cores.children.push_back({.key = cores.key, .place = cores.place, .scalar = core});
  }
  cores.children.resize(count);
  std::erase_if(device.children, [](const TomlValue& child) { return child.key == k_cores_variable; });
  device.children.push_back(std::move(cores));
  return {};
}

Result<TomlValue> list_in(const TomlValue& sweep) {
  if (sweep.type != TomlValue::Type::table || sweep.children.size() != 1) {
    return sweep.error("must name one list of whole numbers, as in sweep = { batch = [1, 8, 64] }");
  }
  const TomlValue& list = sweep.children.front();
  if (!is_variable_name(list.key) || list.key == "dir" || list.key == "out") {
    return list.error("cannot be swept; use letters, digits and _, and neither dir nor out");
  }
  if (list.items().empty() || list.items().size() > k_most_points) {
    return list.error(fmt::format("must have from 1 to {} numbers", k_most_points));
  }
  return list;
}

Result<std::vector<TomlValue>> points_of(TomlValue table, const TomlValue& list, bool is_device) {
  std::erase_if(table.children, [](const TomlValue& child) { return child.key == "sweep"; });
  const std::string mark = "{" + list.key + "}";
  std::vector<TomlValue> points;
  for (const TomlValue& item : list.items()) {
    const std::uint64_t number = TRY(item.count());
    TomlValue& point = points.emplace_back(table);
    point.key = to_string(SweepPoint{table.key, list.key, number});
    const bool is_used = fill_in(point, mark, number);
    if (is_device && list.key == k_cores_variable) {
      TRY(give_cores(point, list, number));
    } else if (!is_used) {
      return list.error(
        fmt::format("nothing in {} holds {}, so all its points would do the same; {}", table.key, mark,
                    is_device ? "for counts of cores, call it `cores`" : "put it into `inputs`"));
    }
  }
  return points;
}

Result<> expand_section(TomlValue& section) {
  std::vector<TomlValue> tables;
  std::size_t copied = 0;
  for (TomlValue& table : section.children) {
    const TomlValue* const sweep = table.find("sweep");
    if (sweep == nullptr) {
      tables.push_back(std::move(table));
      continue;
    }
    const TomlValue list = TRY(list_in(*sweep));
    copied += list.items().size() * bytes_in(table);
    if (copied > k_most_copied_bytes) {
      return sweep->error("the sweeps make the suite too large; put long values into files, or split it");
    }
    append(tables, TRY(points_of(table, list, section.key == "devices")));
  }
  std::set<std::string_view> names;
  for (const TomlValue& table : tables) {
    if (!names.insert(table.key).second) {
      return table.error("is there twice; remove one, or the number from its sweep");
    }
  }
  section.children = std::move(tables);
  return {};
}

} // namespace

std::string to_string(const SweepPoint& point) {
  return fmt::format("{}@{}={}", point.family, point.variable, point.value);
}

std::optional<SweepPoint> parse_sweep_point(std::string_view name) {
  const std::size_t mark = name.rfind('@');
  const auto setting = mark == std::string_view::npos ? std::nullopt : split_once(name.substr(mark + 1), "=");
  const auto value = setting ? parse_number<std::uint64_t>(setting->second) : std::nullopt;
  if (!setting || !value || !is_variable_name(setting->first)) {
    return std::nullopt;
  }
  return SweepPoint{std::string(name.substr(0, mark)), std::string(setting->first), *value};
}

bool is_named_by(const Strings& wanted, std::string_view name) {
  const auto point = parse_sweep_point(name);
  return has(wanted, name) || (point && has(wanted, point->family));
}

Strings with_families(Strings names) {
  std::set known(names.begin(), names.end());
  for (std::size_t i = 0, count = names.size(); i < count; ++i) {
    if (const auto point = parse_sweep_point(names[i]); point && known.insert(point->family).second) {
      names.push_back(point->family);
    }
  }
  return names;
}

Result<TomlValue> with_sweeps_expanded(TomlValue suite) {
  for (TomlValue& section : suite.children) {
    if (section.type == TomlValue::Type::table && (section.key == "models" || section.key == "devices")) {
      TRY(expand_section(section));
    }
  }
  return suite;
}

} // namespace paceline
