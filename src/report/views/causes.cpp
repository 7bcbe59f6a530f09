#include "report/views/causes.hpp"

#include "record/comparison.hpp"
#include "report/views/floors.hpp"
#include "report/views/kernel_changes.hpp"

namespace paceline {
namespace {

constexpr std::size_t k_most_shown = 12;

// The change in a profiled call, or 0 if that is only noise.
Duration whole_change(const CaseResult& result) {
  if (!has_changed(result.compared().metrics)) {
    return 0ns;
  }
  const auto before = result.base()->profile.value_or(Profile()).call;
  const auto after = result.profile.value_or(Profile()).call;
  return before && after ? *after - *before : total_delta(result.compared().changes.kernels);
}

std::string heading_of(const CaseResult& result) {
  const std::optional<double> share = result.compared().kernel_share;
  if (!share || whole_change(result) == 0ns || !result.compared().changes.is_led_by_kernel()) {
    return result.id + ": what changed in a profiled call";
  }
  return fmt::format("{}: kernels explain {} of the change in a profiled call", result.id,
                     *share >= 1 ? "all" : fmt::format("{:.0f}%", 100 * std::max(*share, 0.0)));
}

std::string why_no_cause(const CaseResult& result) {
  const std::uint64_t pairs = result.compared().changes.pairs;
  return fmt::format("{}: no cause is certain{}", result.id,
                     pairs > 1 ? fmt::format(" after {} of profiles", count_of(pairs, "pair"))
                               : ", since each side has one profile; compare the models themselves");
}

// One text for each change. Only --explain finds any.
Strings layers_of(const std::vector<KernelChange>& changes, const CaseResult& result) {
  Strings texts;
  for (const KernelChange& change : changes) {
    const bool is_gone = change.head.empty();
    Strings layers;
    for (const KernelTime& kernel : is_gone ? result.base()->kernels : result.kernels) {
      if (has(is_gone ? change.base : change.head, kernel.name)) {
        append(layers, kernel.layers);
      }
    }
    texts.push_back(describe_layers(layers));
  }
  return texts;
}

// An old record still shows what it holds.
void add_unjudged(Document& document, const CaseResult& result) {
  const Duration whole = whole_change(result);
  std::vector<KernelChange> changes = ranked_changes(result.compared().changes, whole);
  changes.resize(std::min(changes.size(), k_most_shown));
  append(document,
         {Heading{result.id + ": kernels in one profile of each side"},
          changes_table(changes, whole, "kernel"),
          line_of("None of these is certain: this record cannot tell a change from noise.", Tone::caution)});
}

void add_tags(Document& document, const CaseResult& result, Duration whole) {
  std::vector<KernelTime> base;
  std::vector<KernelTime> head;
  std::size_t count = 0;
  for (const KernelChange& change : result.compared().changes.kernels) {
    if (change.certain) {
      ++count;
      const Strings& names = change.head.empty() ? change.base : change.head;
      const std::string name = names.empty() ? "" : names.front();
      base.push_back({.name = name, .time = change.base_time});
      head.push_back({.name = name, .time = change.head_time});
    }
  }
  if (count > 1) {
    append(document, {Heading{result.id + ": those kernels by tag"},
                      changes_table(ranked_changes({changes_by_tag(base, head, {})}, whole), whole, "tag")});
  }
}

} // namespace

std::vector<KernelChange> causes_of(const CaseResult& result) {
  if (result.base() == nullptr) {
    return {};
  }
  std::vector<KernelChange> causes = ranked_changes(result.compared().changes, whole_change(result));
  std::erase_if(causes, [](const KernelChange& change) { return !change.certain; });
  return causes;
}

void add_causes(Document& document, const CaseResult& result) {
  const std::vector<KernelChange> all = ranked_changes(result.compared().changes, 0ns);
  if (all.empty() || result.base() == nullptr) {
    return;
  }
  std::vector<KernelChange> causes = causes_of(result);
  if (causes.empty() && result.compared().changes.pairs == 0) {
    add_unjudged(document, result);
    return;
  }
  if (causes.empty()) {
    append(document, {SectionEnd{}, line_of(why_no_cause(result), Tone::caution)});
    return;
  }
  // Where the causes all but cancel, their shares say nothing.
  constexpr int k_largest_share = 5;
  const bool has_shares =
    std::chrono::abs(causes.front().delta) < k_largest_share * std::chrono::abs(whole_change(result));
  const Duration whole = has_shares ? whole_change(result) : 0ns;
  const std::size_t certain = causes.size();
  const Duration of_certain = total_delta(causes);
  causes.resize(std::min(certain, k_most_shown));
  Table table = changes_table(causes, whole, "cause", layers_of(causes, result));
  if (certain > causes.size()) {
    add_remainder(table, of_certain - total_delta(causes), whole,
                  fmt::format("({})", count_of(certain - causes.size(), "more certain change")));
  }
  if (all.size() > certain) {
    add_remainder(table, total_delta(all) - of_certain, whole,
                  fmt::format("({}, small or within noise)", count_of(all.size() - certain, "other")));
  }
  append(document, {Heading{heading_of(result)}, std::move(table)});
  add_tags(document, result, whole);
}

} // namespace paceline
