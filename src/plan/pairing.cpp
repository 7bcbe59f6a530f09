#include "plan/pairing.hpp"

namespace paceline {
namespace {

std::vector<CaseKey> keys_of(const std::vector<Case>& cases) {
  std::vector<CaseKey> keys;
  keys.reserve(cases.size());
  for (const Case& spec : cases) {
    keys.push_back({spec.model.name, spec.target, spec.device.name});
  }
  return keys;
}

bool has_one_name(const std::vector<CaseKey>& keys, std::size_t part) {
  return !keys.empty() &&
         std::ranges::all_of(keys, [&](const CaseKey& key) { return key[part] == keys.front()[part]; });
}

} // namespace

std::vector<Partners> pair_keys(const std::vector<CaseKey>& base, const std::vector<CaseKey>& head) {
  std::vector<CaseKey> wanted = head;
  for (std::size_t part = 0; part < CaseKey().size(); ++part) {
    if (has_one_name(base, part) && has_one_name(head, part)) {
      for (CaseKey& key : wanted) {
        key[part] = base.front()[part];
      }
    }
  }
  std::map<CaseKey, std::size_t> unpaired;
  for (std::size_t i = 0; i < base.size(); ++i) {
    unpaired[base[i]] = i;
  }
  std::vector<Partners> pairs;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto partner = unpaired.extract(wanted[i]);
    pairs.push_back({partner ? std::optional(partner.mapped()) : std::nullopt, i});
  }
  for (const auto& [key, position] : unpaired) {
    pairs.push_back({position, std::nullopt});
  }
  return pairs;
}

std::string CasePair::id() const {
  return head ? head->id() : base.value_or(Case()).id();
}

std::vector<CasePair> pair_cases(const std::vector<Case>& base, const std::vector<Case>& head) {
  std::vector<CasePair> pairs;
  for (const auto& [before, after] : pair_keys(keys_of(base), keys_of(head))) {
    pairs.push_back({before ? std::optional(base[*before]) : std::nullopt,
                     after ? std::optional(head[*after]) : std::nullopt});
  }
  return pairs;
}

} // namespace paceline
