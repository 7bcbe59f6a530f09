#include "trace/kernel_match.hpp"

#include "trace/kernel_name.hpp"

#include <map>
#include <numeric>

namespace paceline {
namespace {

// A kernel, together with the pack and unpack kernels that belong to it.
struct Unit {
  KernelName name;
  Strings members;
  Duration time{};
};

using Units = std::vector<Unit>;

void absorb(Unit& unit, const Unit& other) {
  append(unit.members, other.members);
  accumulate(unit.time, other.time);
}

Units units_of(const std::vector<KernelTime>& kernels) {
  Units units;
  for (const KernelTime& kernel : kernels) {
    units.push_back({parse_kernel_name(kernel.name), {kernel.name}, kernel.time});
  }
  std::ranges::sort(units, {}, [](const Unit& unit) { return std::tie(unit.name.number, unit.members); });
  return units;
}

// Data tiling splits a matmul into packs, an mmt4d and an unpack, which are numbered in that order.
void attach_packing(Units& units) {
  const auto is_tiled = [](const Unit& unit) { return contains(unit.name.description, "mmt4d"); };
  for (auto unit = units.begin(); unit != units.end(); ++unit) {
    const std::string& description = unit->name.description;
    Unit* owner = nullptr;
    if (description.starts_with("pack")) {
      const auto next = std::find_if(unit, units.end(), is_tiled);
      owner = next != units.end() ? &*next : nullptr;
    } else if (description.starts_with("unpack_") &&
               !contains(description.substr(7), "_")) { // with nothing fused
      const auto previous = std::find_if(std::reverse_iterator(unit), units.rend(), is_tiled);
      owner = previous != units.rend() ? &*previous : nullptr;
    }
    if (owner != nullptr) {
      absorb(*owner, *unit);
      unit->members.clear();
    }
  }
  std::erase_if(units, [](const Unit& unit) { return unit.members.empty(); });
}

class Matcher {
public:
  Matcher(Units base, Units head) : m_base(std::move(base)), m_head(std::move(head)) {}

  std::vector<KernelChange> match() {
    // The passes go from the strictest key to the loosest. Each sees only the units that are still unmatched.
    match_by([](const KernelName& name) {
      return name.description.empty() ? std::nullopt : std::optional(name.description);
    });
    attach_packing(m_base);
    attach_packing(m_head);
    match_by([](const KernelName& name) {
      return name.sizes.empty() ? std::nullopt : std::optional(std::pair(name.kind, name.sizes));
    });
    // Tiling keeps the product of a loop nest's sizes: 64x128x128 becomes 8x32x128x8x4x1.
    match_by([](const KernelName& name) {
      const std::uint64_t work =
        std::accumulate(name.sizes.begin(), name.sizes.end(), std::uint64_t{1}, std::multiplies());
      return work > 1 ? std::optional(std::pair(name.kind, work)) : std::nullopt;
    });
    match_by(
      [](const KernelName& name) {
        return name.kind != KernelKind::other ? std::optional(name.kind) : std::nullopt;
      },
      false);
    match_by(
      [](const KernelName& name) { return name.kind == KernelKind::other ? name.number : std::nullopt; });
    for (const Unit& gone : m_base) {
      add({gone}, {});
    }
    for (const Unit& added : m_head) {
      add({}, {added});
    }
    std::ranges::stable_sort(m_changes, std::greater(), &KernelChange::delta);
    return std::move(m_changes);
  }

private:
  // Units with equal keys pair up in program order if both sides have as many. Otherwise some were fused or
  // split, and they form one change.
  void match_by(const auto& key_of, bool may_pair_up = true) {
    std::map<decltype(key_of(KernelName())), std::pair<Units, Units>> groups;
    for (Unit& unit : std::exchange(m_base, {})) {
      groups[key_of(unit.name)].first.push_back(std::move(unit));
    }
    for (Unit& unit : std::exchange(m_head, {})) {
      groups[key_of(unit.name)].second.push_back(std::move(unit));
    }
    for (const auto& [key, group] : groups) {
      const auto& [base, head] = group;
      if (!key || base.empty() || head.empty()) {
        append(m_base, base);
        append(m_head, head);
      } else if (base.size() == head.size() && may_pair_up) {
        for (std::size_t i = 0; i < base.size(); ++i) {
          add({base[i]}, {head[i]});
        }
      } else {
        add(base, head);
      }
    }
    for (Units* units : {&m_base, &m_head}) {
      std::ranges::stable_sort(*units, {}, [](const Unit& unit) { return unit.name.number; });
    }
  }

  void add(const Units& base, const Units& head) {
    const auto sum = [](Units units) {
      std::ranges::stable_sort(units, std::greater(), &Unit::time);
      Unit whole;
      std::ranges::for_each(units, [&](const Unit& unit) { absorb(whole, unit); });
      return whole;
    };
    const Unit before = sum(base);
    const Unit after = sum(head);
    m_changes.push_back({{before.time, after.time, after.time - before.time}, before.members, after.members});
  }

  Units m_base;
  Units m_head;
  std::vector<KernelChange> m_changes;
};

} // namespace

std::vector<KernelChange> match_kernels(const std::vector<KernelTime>& base,
                                        const std::vector<KernelTime>& head) {
  return Matcher(units_of(base), units_of(head)).match();
}

} // namespace paceline
