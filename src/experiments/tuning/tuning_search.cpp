#include "experiments/tuning/tuning_search.hpp"

#include "record/comparison.hpp"

#include <cmath>
#include <deque>
#include <set>

namespace paceline {
namespace {

using enum SearchPhase;

// A first look need not prove anything, since the winner is confirmed later. The larger the difference, the
// fewer pairs it takes, provided that they agree: three for 40%, and ten for 10%.
bool is_clear_enough(const PairedTest& test) {
  constexpr std::size_t k_most_pairs = 50;
  constexpr double k_three_in_a_row = 4; // the evidence that so many wins give
  const bool is_far = std::abs(std::log(test.ratio())) * static_cast<double>(test.pairs()) > 1;
  return (is_far && (test.shown_above(1, k_three_in_a_row) || test.shown_below(1, k_three_in_a_row))) ||
         test.pairs() >= k_most_pairs || test.verdict() != Verdict::inconclusive;
}

// The same flags in another order are the same candidate.
Strings sorted(Strings flags) {
  std::ranges::sort(flags);
  return flags;
}

Trial trial_of(const Candidate& candidate) {
  Trial trial;
  Strings names;
  for (const Switch& one : candidate.added) {
    names.push_back(one.name);
    append(one.is_for_runtime ? trial.run_flags : trial.flags, one.flags);
  }
  trial.name = join(names, "+");
  return trial;
}

std::string kind_of(const Switch& one) {
  return one.chooses_tiling ? "tiling" : one.name;
}

std::set<std::string> kinds_in(const Candidate& candidate) {
  std::set<std::string> kinds;
  for (const Switch& one : candidate.added) {
    kinds.insert(kind_of(one));
  }
  return kinds;
}

struct Entrant {
  Candidate candidate;
  Trial trial;
  std::string identity;
  Entrant* twin = nullptr; // an earlier one with that identity

  Entrant& original() { return twin != nullptr ? *twin : *this; }
  double ratio() const { return trial.ratio.value_or(1); }
  bool is_timed() const { return trial.status == TrialStatus::timed; }
  bool can_be_timed() const { return is_timed() || trial.status == TrialStatus::unchecked; }
};

class Tuner {
public:
  explicit Tuner(TuningSearch& search) : m_search(search) {
    m_entrants.push_back({.trial = {.name = "the case as given", .status = TrialStatus::timed, .ratio = 1},
                          .identity = search.given.identity.value_or("")});
  }

  FoundTuning search() {
    try_with_remedies(m_search.cookbook.starts, StandIns::allowed);
    m_start = &leader();
    vary_start();
    FoundTuning found;
    Tuning& tuning = found.tuning;
    if (Entrant* const least = find_winner(tuning)) {
      found.winner = least->candidate;
      found.measured = least->original().candidate;
      tuning.flags = least->trial.flags;
      tuning.run_flags = least->trial.run_flags;
    }
    for (const Entrant& entrant : m_entrants) {
      if (&entrant != &given()) {
        tuning.tried.push_back(entrant.trial);
      }
    }
    tuning.compiles = m_compiled.size();
    tuning.complete =
      !m_is_cut_short && std::ranges::count(tuning.tried, TrialStatus::untried, &Trial::status) == 0;
    return found;
  }

private:
  enum class StandIns : std::uint8_t { allowed, none };

  Entrant& given() { return m_entrants.front(); }

  Entrant& leader() {
    if (m_leader != nullptr && !m_leader->is_timed()) { // it has failed since, so the next best takes over
      m_leader = nullptr;
      for (Entrant& other : m_entrants) {
        if (other.is_timed() && is_gain(other.ratio()) &&
            (m_leader == nullptr || other.ratio() < m_leader->ratio())) {
          m_leader = &other;
        }
      }
    }
    return m_leader != nullptr ? *m_leader : given();
  }

  bool is_gain(double ratio) const { return ratio * (1 + m_search.margin) < 1; }

  Entrant* find(const Candidate& candidate) {
    const auto found = std::ranges::find(m_entrants, sorted(candidate.flags()), [](const Entrant& entrant) {
      return sorted(entrant.candidate.flags());
    });
    return found == m_entrants.end() ? nullptr : &*found;
  }

  void try_with_remedies(const std::vector<Candidate>& candidates, StandIns stand_ins) {
    std::vector<Candidate> mended;
    for (const Entrant* entrant : try_all(candidates, exploring)) {
      if (const std::optional<Candidate> other = remedy_for(*entrant, stand_ins)) {
        mended.push_back(*other);
      }
    }
    try_all(mended, exploring);
  }

  std::optional<Candidate> remedy_for(const Entrant& entrant, StandIns stand_ins) {
    const Trial& trial = entrant.trial;
    const bool has_failed = trial.status == TrialStatus::failed;
    for (const auto& [cure, symptom] : m_search.cookbook.remedies) {
      if (symptom.empty() ? trial.status == TrialStatus::wrong
                          : has_failed && contains(trial.reason, symptom)) {
        return with_switch(entrant.candidate, cure);
      }
    }
    if (has_failed && stand_ins == StandIns::allowed &&
        std::ranges::any_of(entrant.candidate.added, &Switch::chooses_tiling)) {
      for (const Switch& tiling : m_search.cookbook.tilings) {
        if (Candidate other = with_switch(entrant.candidate, tiling); find(other) == nullptr) {
          return other;
        }
      }
    }
    return std::nullopt;
  }

  // Compiler flags are tried independently, and those that help are then tried together. Runtime flags need
  // no compile, so they are added one at a time to the current leader.
  void vary_start() {
    const Entrant& start = *m_start;
    std::vector<Candidate> varied;
    for (const Switch& one : m_search.cookbook.variations) {
      if (!one.is_for_runtime) {
        varied.push_back(with_switch(start.candidate, one));
      }
    }
    try_with_remedies(varied, StandIns::none);
    Candidate together = leader().candidate;
    for (const Candidate& candidate : varied) {
      const Entrant& entrant = *find(candidate);
      const Candidate more = with_switch(together, candidate.added.back());
      if (entrant.is_timed() && is_gain(entrant.ratio() / start.ratio()) &&
          more.added.size() > together.added.size()) {
        together = more;
      }
    }
    try_all({together}, exploring);
    for (const Switch& one : m_search.cookbook.variations) {
      if (one.is_for_runtime) {
        try_all({with_switch(leader().candidate, one)}, exploring);
      }
    }
  }

  // Times each new candidate against the leader, which it replaces if it is faster. Returns the new entrants.
  std::vector<Entrant*> try_all(const std::vector<Candidate>& candidates, SearchPhase phase) {
    std::vector<Entrant*> entered;
    for (const Candidate& candidate : candidates) {
      if (find(candidate) == nullptr) {
        entered.push_back(&m_entrants.emplace_back(Entrant{candidate, trial_of(candidate)}));
      }
    }
    for (std::span rest = entered; !rest.empty() && !m_search.is_out_of_time(phase);) {
      const auto batch = rest.first(std::min(rest.size(), m_search.jobs));
      rest = rest.subspan(batch.size());
      build(batch, phase);
      for (Entrant* entrant : batch) {
        if (!m_search.is_out_of_time(phase)) {
          try_one(*entrant, phase);
        }
      }
    }
    return entered;
  }

  void build(std::span<Entrant* const> batch, SearchPhase phase) {
    std::vector<Candidate> candidates;
    for (const Entrant* entrant : batch) {
      candidates.push_back(entrant->candidate);
      if (!entrant->trial.flags.empty()) {
        m_compiled.insert(sorted(entrant->trial.flags));
      }
    }
    const std::vector<Built> built = m_search.build(candidates, phase);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (const std::optional<std::string>& identity = built[i].identity) {
        const auto twin = std::ranges::find(m_entrants, *identity, &Entrant::identity);
        batch[i]->twin = twin != m_entrants.end() ? &*twin : nullptr;
        batch[i]->identity = *identity;
      } else if (m_search.is_out_of_time(phase)) {
        batch[i]->trial.reason = "its compile was cut short, and will start over";
      }
    }
  }

  void try_one(Entrant& entrant, SearchPhase phase) {
    Trial& trial = entrant.trial;
    if (entrant.twin != nullptr) {
      trial.status = TrialStatus::same;
      trial.reason = "gives the same module as " + entrant.twin->trial.name;
    } else if (check(entrant); entrant.can_be_timed()) {
      meet_leader(entrant, phase);
    }
    if (m_search.on_tried) {
      m_search.on_tried(trial);
    }
  }

  void meet_leader(Entrant& entrant, SearchPhase phase) {
    Entrant& rival = leader();
    const std::optional<Comparison> look = first_look(entrant, rival, phase);
    if (!look) {
      m_is_cut_short = m_is_cut_short || entrant.can_be_timed();
      entrant.trial.status = entrant.is_timed() ? TrialStatus::untried : entrant.trial.status;
      return;
    }
    entrant.trial.ratio = look->ratio * rival.ratio();
    entrant.trial.pairs = look->pairs;
    if (phase == exploring && entrant.is_timed() && is_gain(look->ratio)) {
      m_leader = &entrant;
    }
  }

  // Whether the entrant's outputs match. If the check could not be made, the earlier status is kept.
  bool check(Entrant& entrant) {
    Check checked = m_search.check(entrant.candidate);
    Trial& trial = entrant.trial;
    if (checked.status == TrialStatus::untried && entrant.can_be_timed()) {
      m_is_cut_short = true;
      return false;
    }
    Strings& unreliable = m_search.notes.unreliable;
    if (checked.status == TrialStatus::timed && has(unreliable, entrant.identity)) {
      checked = {TrialStatus::wrong, "it went wrong now and then in the search that this one resumes"};
    } else if (checked.status != TrialStatus::timed && entrant.is_timed()) {
      unreliable.push_back(entrant.identity);
      trial.ratio.reset();
      note_change();
    }
    trial.status = checked.status;
    trial.reason = std::move(checked.reason);
    trial.command = std::move(checked.command);
    return entrant.is_timed();
  }

  void note_change() const {
    if (m_search.on_note) {
      m_search.on_note();
    }
  }

  // If sampling fails, both sides are checked to find out which one failed.
  std::optional<PairedSampler> take_pairs(Entrant& entrant, Entrant& rival, const IsSettled& is_settled) {
    std::optional<PairedSampler> pairs = m_search.pairs(entrant.candidate, rival.candidate, is_settled);
    for (Entrant* side : {&entrant, &rival}) {
      if (!pairs && side != &given()) {
        check(*side);
      }
    }
    return pairs;
  }

  std::optional<Comparison> first_look(Entrant& entrant, Entrant& rival, SearchPhase phase) {
    std::map<std::string, Comparison>& looks = m_search.notes.looks;
    const std::string key = fmt::format("{}/{}", entrant.identity, rival.identity);
    if (!looks.contains(key)) {
      const auto pairs = take_pairs(entrant, rival, [&](const PairedTest& test) {
        return is_clear_enough(test) || m_search.is_out_of_time(phase);
      });
      if (!pairs || (!is_clear_enough(pairs->test()) && m_search.is_out_of_time(phase))) {
        return std::nullopt;
      }
      looks[key] = comparison_of(*pairs, Metric::latency);
      note_change();
    }
    return looks.at(key);
  }

  // An intermittent fault may not have shown in the first call.
  bool keeps_matching(Entrant& entrant) {
    constexpr int k_repeats = 3;
    for (int repeat = 0; repeat < k_repeats; ++repeat) {
      if (m_search.is_out_of_time(confirming) || !check(entrant)) {
        return false;
      }
    }
    return true;
  }

  // Times the entrant with fresh pairs, which took no part in choosing it, and records the figures in
  // `tuning`.
  bool confirm(Entrant& entrant, Tuning& tuning) {
    const IsSettled is_precise = [&](const PairedTest& test) {
      const std::optional<Interval> range = test.interval();
      return test.verdict() != Verdict::inconclusive && range &&
             range->high / range->low < 1 + (2 * m_search.margin);
    };
    const auto pairs = keeps_matching(entrant) ? take_pairs(entrant, given(), is_precise) : std::nullopt;
    m_is_cut_short = m_is_cut_short || m_search.is_out_of_time(confirming);
    if (!pairs) {
      return false;
    }
    const Comparison figures = comparison_of(*pairs, Metric::latency);
    tuning.ratio = figures.ratio;
    tuning.low = figures.low;
    tuning.high = figures.high;
    tuning.pairs = figures.pairs;
    tuning.given_time = rounded_ns(figures.base.value_or(0));
    tuning.tuned_time = rounded_ns(figures.head.value_or(0));
    return figures.verdict == Verdict::faster && figures.low;
  }

  // The runner-up is tried only if the leader fails or gives wrong outputs. If the leader's gain is merely
  // not confirmed, trying another would raise the chance of a false positive.
  Entrant* find_winner(Tuning& tuning) {
    for (Entrant* best = &leader(); best != &given(); best = &leader()) {
      if (confirm(*best, tuning)) {
        if (Entrant& least = strip(*best, tuning); least.original().is_timed()) {
          return &least;
        }
        tuning = {};
      }
      if (best->is_timed()) {
        break;
      }
    }
    return nullptr;
  }

  bool is_cure(const Switch& one) const {
    return std::ranges::any_of(m_search.cookbook.remedies,
                               [&](const Remedy& remedy) { return remedy.cure.flags == one.flags; });
  }

  // The best ratio among the candidates that have exactly these kinds of switch. All tilings are one kind.
  std::optional<double> best_ratio_of(const std::set<std::string>& kinds) const {
    std::optional<double> best;
    for (const Entrant& entrant : m_entrants) {
      if (entrant.is_timed() && kinds_in(entrant.candidate) == kinds) {
        best = std::min(best.value_or(entrant.ratio()), entrant.ratio());
      }
    }
    return best;
  }

  // Whether the best start has been timed with and without this switch, and was clearly faster with it. That
  // saves a compile.
  bool is_known_to_help(const Switch& one) const {
    constexpr double k_plain_gain = 1.15;
    std::set<std::string> kinds = kinds_in(with_switch(m_start->candidate, one));
    const std::optional<double> with = best_ratio_of(kinds);
    kinds.erase(kind_of(one));
    const std::optional<double> without = best_ratio_of(kinds);
    return with && without && *without > k_plain_gain * *with;
  }

  Entrant& strip(Entrant& winner, Tuning& tuning) {
    // The latest flags go first, since the candidates without them are built already.
    std::vector<Switch> order(winner.candidate.added.rbegin(), winner.candidate.added.rend());
    std::ranges::stable_partition(order, [&](const Switch& one) { return !is_cure(one); });
    Entrant* least = &winner;
    bool needs_cure = true; // a cure is kept until a compiler flag that may need it is dropped
    for (const Switch& one : order) {
      Candidate fewer = least->candidate;
      std::erase_if(fewer.added, [&](const Switch& own) { return own.flags == one.flags; });
      if (fewer.added.empty() || (is_cure(one) ? needs_cure : is_known_to_help(one))) {
        continue;
      }
      try_all({fewer}, confirming);
      if (Entrant& without = *find(fewer); is_as_fast(without.original(), winner)) {
        least = &without;
        needs_cure = needs_cure && one.is_for_runtime;
      }
    }
    m_is_cut_short = m_is_cut_short || m_search.is_out_of_time(confirming);
    if (Tuning again = tuning; &least->original() != &winner) {
      if (!confirm(least->original(), again)) {
        return winner;
      }
      tuning = std::move(again);
    }
    return *least;
  }

  bool is_as_fast(Entrant& entrant, Entrant& winner) {
    constexpr double k_plainly_slower = 1.25;
    if (&entrant == &winner) {
      return true;
    }
    if (&entrant == &given() || !entrant.is_timed() || entrant.ratio() > k_plainly_slower * winner.ratio() ||
        m_search.is_out_of_time(confirming)) {
      return false;
    }
    const std::optional<Comparison> look = first_look(entrant, winner, confirming);
    return look && !is_gain(1 / look->ratio);
  }

  TuningSearch& m_search;
  std::deque<Entrant> m_entrants;   // the first is the case as given
  Entrant* m_leader = nullptr;      // null while that leads
  const Entrant* m_start = nullptr; // the best one
  std::set<Strings> m_compiled;
  bool m_is_cut_short = false;
};

} // namespace

FoundTuning search_fastest(TuningSearch& search) {
  return Tuner(search).search();
}

} // namespace paceline
