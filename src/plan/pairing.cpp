#include "plan/pairing.hpp"

#include <set>

namespace paceline {
namespace {

using Key = std::array<std::string, 3>;

Key key_of(const Case& spec) {
  return {spec.model.name, spec.target, spec.device.name};
}

std::set<std::string> names_at(const std::vector<Case>& cases, std::size_t part) {
  std::set<std::string> names;
  for (const Case& spec : cases) {
    names.insert(key_of(spec)[part]);
  }
  return names;
}

} // namespace

std::string CasePair::id() const {
  return head ? head->id() : base.value_or(Case()).id();
}

std::vector<CasePair> pair_cases(const std::vector<Case>& base, const std::vector<Case>& head) {
  Key stand_ins;
  for (std::size_t part = 0; part < stand_ins.size(); ++part) {
    if (const auto before = names_at(base, part); before.size() == 1 && names_at(head, part).size() == 1) {
      stand_ins[part] = *before.begin();
    }
  }
  std::map<Key, const Case*> unpaired;
  for (const Case& spec : base) {
    unpaired[key_of(spec)] = &spec;
  }
  std::vector<CasePair> pairs;
  for (const Case& spec : head) {
    Key key = key_of(spec);
    std::ranges::transform(key, stand_ins, key.begin(), [](const std::string& own, const std::string& other) {
      return other.empty() ? own : other;
    });
    const auto partner = unpaired.extract(key);
    pairs.push_back({partner ? std::optional(*partner.mapped()) : std::nullopt, spec});
  }
  for (const auto& [key, spec] : unpaired) {
    pairs.push_back({*spec, std::nullopt});
  }
  return pairs;
}

} // namespace paceline
