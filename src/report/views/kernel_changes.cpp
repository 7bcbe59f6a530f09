#include "report/views/kernel_changes.hpp"

#include <cmath>
#include <map>

namespace paceline {
namespace {

std::string list_names(const Strings& names) {
  return names.size() == 1 ? names.front() : fmt::format("{} + {} more", names.front(), names.size() - 1);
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
    changes.push_back({{tag}, {tag}, times.base_time, times.head_time, times.head_time - times.base_time});
  }
  std::ranges::stable_sort(changes, std::greater(), &KernelChange::delta);
  return changes;
}

Table changes_table(std::vector<KernelChange> changes, std::optional<Duration> whole, std::string_view what,
                    std::size_t most_rows) {
  using enum Align;
  Table table{{{"change", right}, {"of all", right}, {"base", right}, {"head", right}, {std::string(what)}}};
  const Duration in_kernels = total_delta(changes);
  const Duration all = whole.value_or(in_kernels);
  const auto add_row = [&](Duration delta, const std::string& base, const std::string& head, Span name) {
    // A share of a change that is next to nothing says nothing.
    const double share = to_ns(delta) / to_ns(all);
    table.rows.push_back({{format_delta(delta)},
                          {std::abs(share) < 10 ? fmt::format("{}%", std::lround(100 * share)) : ""},
                          {base},
                          {head},
                          std::move(name)});
  };

  std::vector<KernelChange> hidden;
  if (changes.size() > most_rows + 1) {
    std::ranges::stable_sort(changes, std::greater(),
                             [](const KernelChange& change) { return std::chrono::abs(change.delta); });
    hidden.assign(changes.begin() + static_cast<std::ptrdiff_t>(most_rows), changes.end());
    changes.resize(most_rows);
  }
  // What caused the whole change comes first, for a gain too.
  std::ranges::stable_sort(changes, std::greater(), [&](const KernelChange& change) {
    return to_ns(change.delta) * (all < 0ns ? -1 : 1);
  });
  for (const KernelChange& change : changes) {
    add_row(change.delta, change.base.empty() ? "new" : format_duration(change.base_time),
            change.head.empty() ? "gone" : format_duration(change.head_time),
            {change.head.empty() && change.base.empty()
               ? ""
               : list_names(change.head.empty() ? change.base : change.head)});
    if (!change.base.empty() && !change.head.empty() && change.base != change.head) {
      table.rows.push_back({{}, {}, {}, {}, {"was " + list_names(change.base), Tone::muted}});
    }
  }
  if (!hidden.empty()) {
    add_row(total_delta(hidden), "", "", {fmt::format("({} smaller changes)", hidden.size()), Tone::muted});
  }
  if (whole) {
    add_row(*whole - in_kernels, "", "", {"(not explained by kernels)", Tone::muted});
  }
  return table;
}

} // namespace paceline
