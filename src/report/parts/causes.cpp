#include "report/parts/causes.hpp"

#include "record/comparison.hpp"
#include "report/parts/floors.hpp"
#include "report/parts/kernel_changes.hpp"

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
          changes_table(changes, whole, "kernel", KernelLabels(result)),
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
                      changes_table(ranked_changes({changes_by_tag(base, head, {})}, whole), whole, "tag",
                                    KernelLabels(result))});
  }
}

// The changes of overhead have their titles for names, as in "(copies)".
Line cause_phrase(const KernelChange& cause, const KernelLabels& labels) {
  const Span label = label_of(cause, labels);
  if (label.text.starts_with('(')) {
    const bool is_other = label.text == title_of(Overhead::other);
    return line_of(is_other ? "time outside the kernels" : label.text.substr(1, label.text.size() - 2));
  }
  if (cause.base.empty() || cause.head.empty()) {
    return {{{cause.base.empty() ? "the new kernel " : "the removal of the kernel "}, label}};
  }
  return {{{"the kernel "}, label}};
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

Line because_clause(const CaseResult& result, double ratio) {
  constexpr std::size_t k_most_named = 2;
  constexpr double k_most_of_it = 0.5;
  std::vector<KernelChange> causes = causes_of(result);
  if (causes.empty()) {
    return {};
  }
  const Duration whole = whole_change(result);
  std::erase_if(causes, [&](const KernelChange& cause) { return (cause.delta > 0ns) != (whole > 0ns); });
  // A profile that moves against the latency explains nothing of it.
  if (causes.empty() || whole == 0ns || (whole > 0ns) != (ratio > 1)) {
    return {};
  }
  const bool is_most = to_ns(total_delta(causes)) / to_ns(whole) >= k_most_of_it;
  Line clause = line_of(is_most ? " because of " : ", in part because of ");
  const KernelLabels labels(result);
  for (std::size_t i = 0; i < std::min(causes.size(), k_most_named); ++i) {
    if (i > 0) {
      clause.spans.push_back({i + 1 == causes.size() ? " and " : ", "});
    }
    append(clause, cause_phrase(causes[i], labels));
    if (const std::string layers = layers_of({causes[i]}, result).front(); !layers.empty()) {
      clause.spans.push_back({fmt::format(" (from {})", layers)});
    }
  }
  if (causes.size() > k_most_named) {
    clause.spans.push_back({" and " + count_of(causes.size() - k_most_named, "smaller cause")});
  }
  return clause;
}

std::optional<Line> why_no_cause(const CaseResult& result) {
  const CallChanges& changes = result.compared().changes;
  if (ranked_changes(changes, 0ns).empty() || !causes_of(result).empty()) {
    return std::nullopt;
  }
  return line_of(changes.pairs > 1
                   ? fmt::format("No cause is certain after {} of profiles.", count_of(changes.pairs, "pair"))
                   : "No cause is certain, since each side has only one profile.");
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
    append(document, {Heading{heading_of(result)}, why_no_cause(result).value_or(Line())});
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
  Table table = changes_table(causes, whole, "cause", KernelLabels(result), layers_of(causes, result));
  if (certain > causes.size()) {
    add_remainder(table, of_certain - total_delta(causes), whole,
                  fmt::format("({})", count_of(certain - causes.size(), "more certain change")));
  }
  if (all.size() > certain) {
    add_remainder(table, total_delta(all) - of_certain, whole,
                  fmt::format("({}, too small or too noisy)", count_of(all.size() - certain, "other")));
  }
  append(document, {Heading{heading_of(result)}, std::move(table)});
  add_tags(document, result, whole);
}

} // namespace paceline
