#include "experiments/explain.hpp"

#include "base/embedded.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "experiments/variant.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/kernel_benchmark.hpp"

#include <deque>

namespace paceline {

std::span<const EmbeddedFile> known_switches();

namespace {

constexpr double k_most = 0.8;  // of the loss: enough to stop looking
constexpr double k_least = 0.5; // of the loss: too little to be called its cause

// One flag that the sides do not agree on.
struct Disagreement {
  FlagList Flags::* list = &Flags::compile;
  std::string name;
  std::string spelling; // head's, or base's if head lacks it
};

std::vector<Disagreement> disagreements(const Flags& base, const Flags& head) {
  std::vector<Disagreement> found;
  for (const auto list : {&Flags::compile, &Flags::run, &Flags::benchmark}) {
    FlagList all = head.*list;
    all.append(base.*list);
    for (const Flag& flag : all) {
      const std::string name(flag.name());
      if ((base.*list).named(name) != (head.*list).named(name) &&
          std::ranges::find(found, name, &Disagreement::name) == found.end()) {
        found.push_back({list, name, flag.text()});
      }
    }
  }
  return found;
}

class Explainer {
public:
  Explainer(Contender& base, Contender& head, const Loss& loss)
    : m_env(head.run().env()), m_base(base), m_head(head), m_loss(loss) {}

  Explanation explain(const FlagList& extra_switches) {
    m_explanation.cause = blame_toolchain();
    undo_differing_flags();
    if (m_best.restored < k_most && !is_compiled(m_head.run().spec().model)) {
      try_switches(extra_switches);
    }
    if (m_best.restored < k_least) {
      return std::move(m_explanation);
    }
    if (const auto restored = m_best.variant->confirm(); restored >= k_least) {
      m_explanation.flags = m_best.flags;
      m_explanation.undo = m_best.undo;
      m_explanation.restored = restored;
    }
    return std::move(m_explanation);
  }

private:
  struct Candidate {
    Variant* variant = nullptr;
    Strings flags;
    bool undo = false;
    double restored = 0;
  };

  Variant& add_variant(const Change& change) {
    return m_variants.emplace_back(m_base, m_head, m_loss, change);
  }

  const Flags& head_flags() const { return m_head.run().spec().flags; }

  std::optional<double> screen(Variant& variant) {
    const Experiment& experiment = m_explanation.tried.emplace_back(variant.screen());
    m_env.progress.note(
      fmt::format("tried {}: {}", experiment.change,
                  experiment.reason.empty()
                    ? fmt::format("restores {} of the loss", format_percent(experiment.restored.value_or(0)))
                    : experiment.reason));
    return experiment.restored;
  }

  // A module loads only on runtimes close to its compiler, so often just one of the two crossings works, or
  // none.
  Culprit blame_toolchain() {
    const Setup of_base = m_base.run().setup();
    const Setup of_head = m_head.run().setup();
    const bool compiler_differs = of_base.compiler_sha256 != of_head.compiler_sha256;
    const bool runtime_differs = of_base.runtime_sha256 != of_head.runtime_sha256;
    const bool head_compiles = !m_head.run().prepared.module.file.empty();
    if (compiler_differs && (!head_compiles || !runtime_differs)) {
      return Culprit::compiler;
    }
    if (!head_compiles || !compiler_differs) {
      return runtime_differs && head_compiles ? Culprit::runtime : Culprit::none;
    }
    const Toolchain& base = m_base.run().toolchain();
    const Toolchain& head = m_head.run().toolchain();
    for (const bool swaps_runtime : {true, false}) {
      Variant& variant =
        add_variant(swaps_runtime ? Change{"base's runtime", head_flags(), {head.compiler, base.runtime}}
                                  : Change{"base's compiler", head_flags(), {base.compiler, head.runtime}});
      variant.build();
      if (const auto restored = share_restored(variant)) {
        const Culprit culprit = (*restored > k_most) == swaps_runtime ? Culprit::runtime : Culprit::compiler;
        return *restored > k_most || *restored < 1 - k_most ? culprit : Culprit::both;
      }
    }
    return Culprit::unknown;
  }

  // A variant that fails just as head does restores nothing.
  std::optional<double> share_restored(Variant& variant) {
    const std::optional<double> restored = screen(variant);
    const CaseFailed* const ours = variant.run().failed();
    const CaseFailed* const heads = m_head.run().failed();
    return ours != nullptr && heads != nullptr && ours->failure.signature == heads->failure.signature
             ? 0
             : restored;
  }

  Candidate undoing(const std::vector<Disagreement>& subset) {
    Candidate candidate{.flags = Strings(subset.size()), .undo = true};
    std::ranges::transform(subset, candidate.flags.begin(), &Disagreement::spelling);
    Flags flags = head_flags();
    for (const Disagreement& one : subset) {
      (flags.*one.list).take(one.name);
      (flags.*one.list).append((m_base.run().spec().flags.*one.list).named(one.name));
    }
    candidate.variant =
      &add_variant({"undoing " + join(candidate.flags, " "), flags, m_head.run().toolchain()});
    candidate.variant->build();
    candidate.restored = screen(*candidate.variant).value_or(0);
    return candidate;
  }

  // Each alone. Failing that, all of them, and then without each one that turns out not to be needed.
  void undo_differing_flags() {
    std::vector<Disagreement> needed = disagreements(m_base.run().spec().flags, m_head.run().spec().flags);
    for (std::size_t i = 0; i < needed.size() && m_best.restored < k_most && interrupt_signal() == 0; ++i) {
      consider(undoing({needed[i]}));
    }
    if (m_best.restored >= k_most || needed.size() < 2) {
      return;
    }
    Candidate smallest = undoing(needed);
    const double enough = k_most * smallest.restored;
    for (std::size_t i = needed.size(); i-- > 0 && needed.size() > 2 && smallest.restored >= k_least;) {
      std::vector<Disagreement> fewer = needed;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (Candidate candidate = undoing(fewer); candidate.restored >= enough) {
        smallest = std::move(candidate);
        needed = std::move(fewer);
      }
    }
    consider(smallest);
  }

  void consider(const Candidate& candidate) {
    constexpr double k_worth_another_flag = 0.1;
    const bool is_longer = m_best.variant != nullptr && candidate.flags.size() > m_best.flags.size();
    if (candidate.restored > m_best.restored + (is_longer ? k_worth_another_flag : 0)) {
      m_best = candidate;
    }
  }

  // Compiles as many at once as there are jobs, until one restores most. Returns those that head's compiler
  // knows.
  Strings try_adding(const std::vector<Strings>& additions) {
    Strings known;
    for (std::size_t next = 0;
         next < additions.size() && m_best.restored < k_most && interrupt_signal() == 0;) {
      std::vector<Candidate> batch;
      for (; next < additions.size() && batch.size() < m_env.settings.jobs; ++next) {
        const Flags flags = merge_flags(head_flags(), {.compile = FlagList(additions[next])});
        Variant& variant = add_variant({join(additions[next], " "), flags, m_head.run().toolchain()});
        batch.push_back({&variant, additions[next]});
      }
      parallel_for(batch.size(), batch.size(), [&](std::size_t index) { batch[index].variant->build(); });
      for (std::size_t i = 0; i < batch.size() && m_best.restored < k_most; ++i) {
        batch[i].restored = screen(*batch[i].variant).value_or(0);
        consider(batch[i]);
        if (const CaseFailed* const failed = batch[i].variant->run().failed();
            failed == nullptr || failed->kind != CaseFailed::Kind::error) {
          append(known, batch[i].flags);
        }
      }
    }
    return known;
  }

  void try_switches(FlagList switches) {
    for (const std::string_view line : split_lines(known_switches().front().content)) {
      if (const Flag flag{std::string(line)}; line.starts_with('-') && !switches.contains(flag)) {
        switches.append(flag);
      }
    }
    std::vector<Strings> additions;
    for (const Flag& flag : switches) {
      if (!m_head.run().spec().flags.compile.contains(flag)) {
        additions.push_back({flag.text()});
      }
    }
    const Strings known = try_adding(std::exchange(additions, {}));
    for (auto first = known.begin(); first != known.end(); ++first) {
      for (auto second = first + 1; second != known.end(); ++second) {
        if (Flag(*first).name() != Flag(*second).name()) {
          additions.push_back({*first, *second});
        }
      }
    }
    try_adding(additions);
  }

  Env& m_env;
  Contender& m_base;
  Contender& m_head;
  Loss m_loss;
  std::deque<Variant> m_variants;
  Candidate m_best;
  Explanation m_explanation;
};

} // namespace

void explain(Contender& base, Contender& head, CaseResult& result, const ExplainSettings& settings) {
  const auto slower = std::ranges::find_if(result.compared().metrics, [](const Comparison& one) {
    return one.gated && one.verdict == Verdict::slower;
  });
  const bool has_failed = result.outcome() == Outcome::fail && result.failure() != nullptr &&
                          result.failure()->stage >= Stage::compile &&
                          result.failure()->stage <= Stage::verify;
  if (!settings.enabled || !base.run().is_alive() ||
      (!has_failed && slower == result.compared().metrics.end()) || (!has_failed && !head.run().is_alive())) {
    return;
  }
  const Loss loss = has_failed ? Loss() : Loss{slower->metric, slower->ratio};
  Explanation explanation = Explainer(base, head, loss).explain(settings.extra_switches);
  if (result.repro && !result.compared().kernel_changes.empty() &&
      !result.compared().kernel_changes.front().head.empty()) {
    const CaseRun& run = head.run();
    const std::string& kernel = result.compared().kernel_changes.front().head.front();
    if (const auto file = write_kernel_benchmark(compile_request_of(run), kernel, run.spec().device,
                                                 *result.repro, run.env())) {
      explanation.kernel_benchmark = *file;
    } else {
      result.warnings.push_back("there is no standalone benchmark: " + file.error().message);
    }
  }
  if (interrupt_signal() == 0 && result.comparison) {
    result.comparison->explanation = std::move(explanation);
  }
}

} // namespace paceline
