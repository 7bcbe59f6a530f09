#pragma once

// The objects of the old configs: their names, their ids and their references to each other.

#include "legacy/export.hpp"

#include <set>

namespace paceline {

// A target as the closest values of the old format's fixed enums.
struct LegacyTarget {
  const char* name;
  const char* backend;
  const char* architecture;
  const char* abi;
  const char* loader;
  const char* host; // its architecture
};

// Null for a backend that the format does not know.
const LegacyTarget* legacy_target_of(const Case& spec);

// Gathers objects, each once, with a parent before its children.
class LegacyPacker {
public:
  void add_run(const Case& spec);
  void add_twin(const Case& spec);

  Json module_folders() const;
  Json packed() const;

private:
  void add(std::string_view type, const std::string& id, Json::Object fields);
  void add_module(const Case& spec, LegacyKind kind);

  Json::Array m_roots;
  Json::Object m_objects;
  std::set<std::string> m_keys;
  std::set<std::string> m_folders;
};

Json json_list(const Strings& texts);

} // namespace paceline
