#include "experiments/flag_search.hpp"

#include <map>

namespace paceline {
namespace {

// What came of a candidate.
struct Attempt {
  Built built;
  bool is_new = false;  // no earlier candidate has the same identity, and nor has head
  double promise = 0;   // from its screening
  double confirmed = 0; // the share that it is shown to restore
};

class FlagSearcher {
public:
  explicit FlagSearcher(const FlagSearch& search) : m_search(search) {
    if (search.head.identity) {
      m_seen[*search.head.identity] = 0;
    }
  }

  Explanation search() {
    undo_differing_flags();
    std::vector<Candidate> singles;
    singles.reserve(m_search.switches.size());
    for (const Switch& one : m_search.switches) {
      singles.push_back({.added = {one}});
    }
    const std::vector<Attempt> alone = try_round("trying flags", singles);
    try_round("trying pairs of flags", pairs_after(alone));
    m_explanation.untried = m_untried;
    return std::move(m_explanation);
  }

private:
  bool is_done() const { return m_explanation.restored >= k_most_of_loss; }

  void undo_differing_flags() {
    Strings needed = m_search.differing;
    std::vector<Candidate> singles;
    for (const std::string& flag : needed) {
      singles.push_back({{flag}});
    }
    try_round("undoing flags", singles);
    if (needed.size() < 2) {
      return;
    }
    // Undo all the flags together, and then drop each one that turns out not to be needed.
    const auto undoing = [&](const Strings& flags) {
      const std::vector<Attempt> attempts = try_round("undoing flags together", {{flags}}, Naming::later);
      return attempts.empty() ? 0 : attempts.front().confirmed;
    };
    double restored = undoing(needed);
    const double enough = std::max(k_most_of_loss * restored, k_least_of_loss);
    for (std::size_t i = needed.size(); i-- > 0 && needed.size() > 2 && restored >= enough;) {
      Strings fewer = needed;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (const double without = undoing(fewer); without >= enough) {
        restored = without;
        needed = std::move(fewer);
      }
    }
    consider({needed}, restored);
  }

  // A flag that changes nothing alone may still act on what another flag makes of the module. Two such idle
  // flags are not paired, since they change nothing together either.
  std::vector<Candidate> pairs_after(const std::vector<Attempt>& alone) const {
    const auto acts = [&](const Attempt& attempt) {
      return attempt.is_new && (attempt.built.identity || !m_search.head.identity);
    };
    const auto is_idle = [&](const Attempt& attempt) {
      return !attempt.built.is_unusable && attempt.built.identity == m_search.head.identity;
    };
    std::multimap<double, Candidate, std::greater<>> by_promise;
    for (std::size_t i = 0; i < alone.size(); ++i) {
      for (std::size_t j = i + 1; j < alone.size(); ++j) {
        const Candidate pair{.added = {m_search.switches[i], m_search.switches[j]}};
        const bool has_idle = (acts(alone[i]) && is_idle(alone[j])) || (acts(alone[j]) && is_idle(alone[i]));
        const bool may_act = (acts(alone[i]) && acts(alone[j])) ||
                             (has_idle && std::ranges::none_of(pair.added, &Switch::is_for_runtime));
        if (may_act && can_pair(pair.added.front(), pair.added.back())) {
          by_promise.emplace(alone[i].promise + alone[j].promise, pair);
        }
      }
    }
    std::vector<Candidate> pairs;
    for (const auto& [promise, pair] : by_promise) {
      pairs.push_back(pair);
    }
    return pairs;
  }

  enum class Naming : std::uint8_t { at_once, later };

  // Tries candidates until one restores most of the loss. Returns an attempt for each that was tried.
  std::vector<Attempt> try_round(std::string_view name, const std::vector<Candidate>& candidates,
                                 Naming naming = Naming::at_once) {
    std::vector<Attempt> attempts;
    const auto goes_on = [&] {
      return attempts.size() < candidates.size() && !is_done() && !m_search.is_out_of_time();
    };
    if (m_search.on_round && goes_on()) {
      m_search.on_round(name, candidates.size());
    }
    while (goes_on()) {
      const auto rest = std::span(candidates).subspan(attempts.size());
      const auto batch = rest.first(std::min(rest.size(), m_search.jobs));
      const std::vector<Built> built = m_search.build({batch.begin(), batch.end()});
      for (std::size_t i = 0; i < batch.size() && goes_on(); ++i) {
        Experiment experiment{batch[i].description()};
        const Attempt attempt = try_one(batch[i], built[i], experiment);
        if (attempt.confirmed == 0 && m_search.is_out_of_time()) {
          break; // it may only have been cut short
        }
        attempts.push_back(attempt);
        m_explanation.tried.push_back(experiment);
        if (m_search.on_tried) {
          m_search.on_tried(experiment, candidates.size() - attempts.size());
        }
        if (naming == Naming::at_once) {
          consider(batch[i], attempt.confirmed);
        }
      }
    }
    m_untried += is_done() ? 0 : candidates.size() - attempts.size();
    return attempts;
  }

  Attempt try_one(const Candidate& candidate, const Built& built, Experiment& experiment) {
    Attempt attempt{built};
    if (built.identity && m_seen.contains(*built.identity)) {
      experiment.reason =
        built.identity == m_search.head.identity ? "changes nothing" : "gives a module that was tried";
      attempt.confirmed = m_seen.at(*built.identity);
      return attempt;
    }
    const Screening screening = m_search.screen(candidate);
    attempt.is_new = !built.is_unusable;
    attempt.promise = screening.restored.value_or(-1);
    experiment.reason = screening.restored ? "was not shown to win back half" : screening.reason;
    const Share share =
      attempt.promise >= k_least_of_loss ? m_search.confirm(candidate).value_or(Share()) : Share();
    // If the interval is wide, only its lower bound counts as confirmed.
    if (const double shown = share.is_precise() ? share.value : share.range.low; shown >= k_least_of_loss) {
      experiment = {experiment.change, shown};
      attempt.confirmed = shown;
    }
    if (built.identity) {
      m_seen[*built.identity] = attempt.confirmed;
    }
    return attempt;
  }

  void consider(const Candidate& candidate, double restored) {
    constexpr double k_worth_another_flag = 0.1;
    const bool is_longer = candidate.flags().size() > m_explanation.flags.size();
    if (restored >= k_least_of_loss &&
        restored > m_explanation.restored.value_or(0) + (is_longer ? k_worth_another_flag : 0)) {
      m_explanation.flags = candidate.flags();
      m_explanation.undo = !candidate.undone.empty();
      m_explanation.restored = restored;
    }
  }

  const FlagSearch& m_search;
  std::map<std::string, double> m_seen; // what each identity is confirmed to restore
  std::size_t m_untried = 0;
  Explanation m_explanation;
};

} // namespace

Strings Candidate::flags() const {
  Strings all = undone;
  std::ranges::for_each(added, [&](const Switch& one) { append(all, one.flags); });
  return all;
}

std::string Candidate::description() const {
  return (undone.empty() ? "" : "undoing ") + join(flags(), " ");
}

Flags flags_with(const Candidate& candidate, const Flags& base, Flags head) {
  for (const Flag& flag : FlagList(candidate.undone)) {
    for (const auto list : k_flag_lists) {
      (head.*list).take(flag.name());
      (head.*list).append((base.*list).named(flag.name()));
    }
  }
  for (const Switch& one : candidate.added) {
    FlagList& list = one.is_for_runtime ? head.run : head.compile;
    list = merge_flags(list, FlagList(one.flags));
  }
  return head;
}

bool Share::is_precise() const {
  constexpr double k_widest = 0.3;
  return range.high - range.low < k_widest;
}

Explanation search_flags(const FlagSearch& search) {
  return FlagSearcher(search).search();
}

} // namespace paceline
