#pragma once

#include <map>
#include <string>
#include <vector>

namespace paceline {

// Values gathered under keys, in the order in which the keys first came.
template <typename T>
class Groups {
public:
  void add(const std::string& key, T value) {
    const auto [position, is_new] = m_positions.try_emplace(key, m_groups.size());
    if (is_new) {
      m_groups.emplace_back(key, std::vector<T>());
    }
    m_groups[position->second].second.push_back(std::move(value));
  }

  auto begin() const { return m_groups.begin(); }
  auto end() const { return m_groups.end(); }

private:
  std::map<std::string, std::size_t> m_positions;
  std::vector<std::pair<std::string, std::vector<T>>> m_groups;
};

} // namespace paceline
