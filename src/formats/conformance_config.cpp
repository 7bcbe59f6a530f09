#include "formats/conformance_config.hpp"

#include "base/json/fields.hpp"
#include "base/json/json5.hpp"
#include "base/json/json5_edit.hpp"
#include "formats/conformance_case.hpp"
#include "iree/flags/flag_files.hpp"

namespace paceline {
namespace {

constexpr std::uint64_t k_largest_config = 16'000'000;

class ConfigReader {
public:
  ConfigReader(std::string_view text, std::string name, const Json5Node& root)
    : m_text(text), m_name(std::move(name)), m_root(root) {}

  Result<Strings> strings(std::string_view key) const {
    const Json5Node* const list = m_root.find(key);
    Strings items;
    if (list == nullptr) {
      return items;
    }
    if (list->type != Json5Node::Type::list) {
      return error(*list, fmt::format("`{}` must be a list of strings", key));
    }
    for (const Json5Node& item : list->children) {
      if (item.scalar.get_if<std::string>() == nullptr) {
        return error(item, fmt::format("each item of `{}` must be a string", key));
      }
      items.push_back(item.scalar.text());
    }
    return items;
  }

  // The upstream harness passes the flags through a shell, so they are split the same way.
  Result<Strings> flags(std::string_view key) const {
    if (m_root.find(key) == nullptr) {
      return bad_input("{} has no `{}`, so it is not a config of iree-test-suites", m_name, key);
    }
    return split_flags(join(TRY(strings(key)), " "));
  }

  // Other keys are allowed, as they are upstream, but a misspelt list would silently hold nothing.
  Result<> check_keys() const {
    for (const Json5Node& member : m_root.children) {
      if (const auto near = nearest_name(member.key, names_of<CaseList>());
          !parse_enum<CaseList>(member.key) && near && !member.key.starts_with('_') &&
          !contains(member.key, "comment")) {
        return error(member, fmt::format("unknown key '{}'{}", printable(member.key), did_you_mean(*near)));
      }
    }
    return {};
  }

private:
  Failed error(const Json5Node& node, std::string_view message) const {
    return bad_input("{}:{}: {}", m_name, line_at(m_text, node.key_start), message);
  }

  std::string_view m_text;
  std::string m_name;
  const Json5Node& m_root;
};

Result<> remove_from_list(std::string& text, std::string_view key, const std::set<std::string>& names) {
  const Json5Node root = TRY(parse_json5(text, "the config"));
  if (const Json5Node* const list = root.find(key)) {
    remove_children(text, *list, [&](const Json5Node& item) { return names.contains(item.scalar.text()); });
  }
  return {};
}

// A list that is sorted stays so.
Result<> add_to_list(std::string& text, std::string_view key, const std::set<std::string>& names) {
  Json5Node root = TRY(parse_json5(text, "the config"));
  if (root.find(key) == nullptr) {
    insert_children(text, root, {{root.children.size(), {json_string(key) + ": []"}}});
    root = TRY(parse_json5(text, "the config"));
  }
  const Json5Node& list = *root.find(key);
  const std::vector<Json5Node>& items = list.children;
  const auto text_of = [](const Json5Node& item) { return item.scalar.text(); };
  const bool is_sorted = std::ranges::is_sorted(items, {}, text_of);
  std::map<std::size_t, Strings> added;
  for (const std::string& name : names) {
    const auto next = is_sorted ? std::ranges::lower_bound(items, name, {}, text_of) : items.end();
    added[static_cast<std::size_t>(next - items.begin())].push_back(json_string(name));
  }
  insert_children(text, list, added);
  return {};
}

} // namespace

bool ConformanceConfig::lists(const std::string& case_name, CaseList list) const {
  const auto entry = listed.find(case_name);
  return entry != listed.end() && entry->second.contains(list);
}

Result<ConformanceConfig> parse_conformance_config(std::string_view text, const fs::path& file) {
  const Json5Node root = TRY(parse_json5(text, display_path(file)));
  const ConfigReader reader(text, display_path(file), root);
  ConformanceConfig config{file, TRY(reader.flags("iree_compile_flags")),
                           TRY(reader.flags("iree_run_module_flags"))};
  TRY(reader.check_keys());
  for (const std::string& key : names_of<CaseList>()) {
    for (const std::string& name : TRY(reader.strings(key))) {
      config.listed[name].insert(parse_enum<CaseList>(key).value_or(CaseList{}));
    }
  }
  return config;
}

Result<ConformanceConfig> read_conformance_config(const fs::path& file) {
  ConformanceConfig config =
    TRY(parse_conformance_config(TRY(read_file(file, k_largest_config)), absolute_path(file)));
  if (const fs::path beside = signatures_file_of(file); is_file(beside)) {
    config.signatures =
      TRY(at(display_path(beside), from_json<decltype(config.signatures)>(TRY(read_json_file(beside)))));
  }
  return config;
}

fs::path signatures_file_of(const fs::path& config_file) {
  return config_file.string() + ".signatures";
}

fs::path suite_root(const ConformanceConfig& config, const fs::path& folder) {
  for (fs::path root = folder; root.has_relative_path(); root = root.parent_path()) {
    if (std::ranges::any_of(config.listed,
                            [&](const auto& entry) { return is_folder(root / entry.first); }) ||
        is_folder(root / "onnx/node")) {
      return root;
    }
  }
  return is_conformance_case(folder) ? folder.parent_path() : folder;
}

Result<std::string> with_lists(std::string text, const std::map<std::string, CaseLists>& wanted) {
  const ConformanceConfig before = TRY(parse_conformance_config(text, "the config"));
  for (const std::string& key : names_of<CaseList>()) {
    const CaseList list = parse_enum<CaseList>(key).value_or(CaseList{});
    std::set<std::string> added;
    std::set<std::string> removed;
    for (const auto& [name, lists] : wanted) {
      if (before.lists(name, list) != lists.contains(list)) {
        (lists.contains(list) ? added : removed).insert(name);
      }
    }
    // Adding comes first, so that new names follow the layout even of a list that loses all the others.
    if (!added.empty()) {
      TRY(add_to_list(text, key, added));
    }
    if (!removed.empty()) {
      TRY(remove_from_list(text, key, removed));
    }
  }
  return text;
}

} // namespace paceline
