#include "report/parts/kernel_changes.hpp"

#include <cmath>
#include <map>

namespace paceline {
namespace {

Span list_names(const Strings& names, const KernelLabels& labels) {
  const Span first = labels(names.front());
  return names.size() == 1 ? first : Span{fmt::format("{} + {} more", first.text, names.size() - 1)};
}

// A share of a change that is next to nothing says nothing.
std::string format_share(Duration delta, Duration whole) {
  const double share = to_ns(delta) / to_ns(whole);
  return std::abs(share) < 10 ? fmt::format("{}%", std::lround(100 * share)) : "";
}

} // namespace

std::string format_delta(Duration delta) {
  return (delta > 0ns ? "+" : "") + format_duration(delta);
}

Duration total_delta(const std::vector<KernelChange>& changes) {
  Duration base{};
  Duration head{};
  for (const KernelChange& change : changes) {
    accumulate(base, change.base_time);
    accumulate(head, change.head_time);
  }
  return head - base;
}

std::vector<KernelChange> changes_by_tag(const std::vector<KernelTime>& base,
                                         const std::vector<KernelTime>& head, const std::vector<Tag>& tags) {
  std::map<std::string, KernelChange> by_tag;
  for (const KernelTime& kernel : base) {
    accumulate(by_tag[tag_of(kernel.name, tags)].base_time, kernel.time);
  }
  for (const KernelTime& kernel : head) {
    accumulate(by_tag[tag_of(kernel.name, tags)].head_time, kernel.time);
  }
  std::vector<KernelChange> changes;
  changes.reserve(by_tag.size());
  for (const auto& [tag, times] : by_tag) {
    changes.push_back({{times.base_time, times.head_time, times.head_time - times.base_time}, {tag}, {tag}});
  }
  std::ranges::stable_sort(changes, std::greater(), &KernelChange::delta);
  return changes;
}

std::vector<KernelChange> ranked_changes(const CallChanges& changes, Duration whole) {
  std::vector<KernelChange> ranked = changes.kernels;
  for (const OverheadChange& change : changes.overhead) {
    if (change.base_time + change.head_time > 0ns) {
      const TimeChange& times = change;
      ranked.push_back({times, {title_of(change.what)}, {title_of(change.what)}});
    }
  }
  std::ranges::stable_sort(ranked, std::greater(), [&](const KernelChange& change) {
    if (whole == 0ns) {
      return std::chrono::abs(change.delta);
    }
    return whole < 0ns ? -change.delta : change.delta;
  });
  return ranked;
}

Span label_of(const KernelChange& change, const KernelLabels& labels) {
  const Strings& names = change.head.empty() ? change.base : change.head;
  return names.empty() ? Span() : list_names(names, labels);
}

Table changes_table(const std::vector<KernelChange>& changes, Duration whole, std::string_view what,
                    const KernelLabels& labels, const Strings& layers) {
  using enum Align;
  Table table{{{"change", right},
               {"share", right},
               {"95% interval", left, true},
               {"base", right},
               {"head", right},
               {std::string(what)},
               {"layers", below}}};
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const KernelChange& change = changes[i];
    table.rows.push_back({{format_delta(change.delta)},
                          {format_share(change.delta, whole)},
                          {change.low && change.high
                             ? fmt::format("{} to {}", format_delta(*change.low), format_delta(*change.high))
                             : ""},
                          {change.base.empty() ? "new" : format_duration(change.base_time)},
                          {change.head.empty() ? "gone" : format_duration(change.head_time)},
                          label_of(change, labels)});
    if (!change.base.empty() && !change.head.empty() && change.base != change.head) {
      table.rows.push_back(
        {{}, {}, {}, {}, {}, {"was " + list_names(change.base, labels).text, Tone::muted}});
    }
    if (i < layers.size()) {
      table.rows.back().push_back({layers[i], Tone::muted});
    }
  }
  return table;
}

void add_remainder(Table& table, Duration delta, Duration whole, std::string label) {
  table.rows.push_back(
    {{format_delta(delta)}, {format_share(delta, whole)}, {}, {}, {}, {std::move(label), Tone::muted}});
}

} // namespace paceline
