#include "experiments/version_search.hpp"

#include "base/interrupt.hpp"

#include <cmath>

namespace paceline {
namespace {

using Kind = VersionState::Kind;
using Judge = std::function<Verdict(const PairedTest&)>;

// What one comparison of two versions is to decide.
struct Question {
  std::string purpose; // tells apart comparisons of one pair
  Judge judge = &PairedTest::verdict;
  std::function<bool(const PairedTest&)> wants_more;
  double exact_boundary = 1; // an exact metric is `slower` above this ratio
};

// As in `compare`, one byte or one dispatch counts, and no threshold applies.
Comparison exact_comparison(const PairedSampler& pair, Metric metric, double boundary) {
  Comparison comparison = comparison_of(pair, metric);
  comparison.low = comparison.high = comparison.ratio;
  comparison.verdict = comparison.ratio < 1 ? Verdict::faster : Verdict::same;
  if (comparison.ratio > boundary) {
    comparison.verdict = Verdict::slower;
  }
  return comparison;
}

Mark mark_of(Kind kind) {
  switch (kind) {
  case Kind::works:
    return Mark::good;
  case Kind::wrong:
  case Kind::broken:
    return Mark::bad;
  case Kind::unusable:
    break;
  }
  return Mark::skipped;
}

// As a dialect evolves, each release rejects an outdated operation with a different message, so a parse error
// on the same line counts as the same failure.
bool fails_like(const VersionState& state, const VersionState& end) {
  const bool refuses_same_line =
    (state.could_not_parse || end.could_not_parse) && !end.line.empty() && state.line == end.line;
  return state.signature == end.signature || refuses_same_line;
}

ChangeKind change_to(Kind kind) {
  if (kind == Kind::works) {
    return ChangeKind::fixed;
  }
  return kind == Kind::wrong ? ChangeKind::wrong : ChangeKind::broken;
}

class Searcher {
public:
  explicit Searcher(Search& search) : m_search(search), m_seeds(search.seed) {}

  Bisection bisect() {
    const std::size_t last = m_search.versions.size() - 1;
    m_good = look_at(0);
    m_bad = look_at(last);
    if (m_good.kind == Kind::unusable || m_bad.kind == Kind::unusable) {
      return finish();
    }
    if (m_good.kind != Kind::works && m_bad.kind == Kind::works) {
      find_fix(last);
      return finish();
    }
    m_steps[0].mark = Mark::good;
    if (!is_last_worse(last)) {
      m_steps[0].mark = m_good.kind == Kind::works ? Mark::good : Mark::bad;
      return finish();
    }
    m_steps[last].mark = Mark::bad;
    std::size_t good = 0;
    std::size_t bad = last;
    while (const auto middle = untried_middle(good, bad)) {
      const Mark mark = judge(*middle);
      if (mark == Mark::good) {
        good = *middle;
      } else if (mark == Mark::bad) {
        bad = *middle;
      }
    }
    if (m_bad.kind != Kind::works) {
      add_change(good, bad, change_to(m_bad.kind));
    } else if (interrupt_signal() == 0 && confirm(good, bad)) {
      add_change(good, bad, ChangeKind::slower);
    }
    return finish();
  }

  Bisection scan() {
    m_search.rule.comparisons = m_search.versions.size() - 1;
    std::optional<std::pair<std::size_t, VersionState>> previous;
    for (std::size_t version = 0; version < m_search.versions.size() && interrupt_signal() == 0; ++version) {
      const VersionState state = look_at(version);
      if (state.kind == Kind::unusable) {
        continue;
      }
      if (previous) {
        note_change(previous->first, previous->second, version, state);
      }
      previous = {version, state};
    }
    Bisection bisection = finish();
    bisection.scan = true;
    return bisection;
  }

private:
  VersionState look_at(std::size_t version) {
    VersionState state = m_search.state_of(version);
    m_steps[version] = {m_search.versions[version], mark_of(state.kind), state.reason};
    if (state.kind == Kind::wrong || state.kind == Kind::broken) {
      m_steps[version].fault = change_to(state.kind);
      m_steps[version].only_differs = state.only_differs;
    }
    return state;
  }

  void find_fix(std::size_t last) {
    std::size_t failing = 0;
    std::size_t working = last;
    while (const auto middle = untried_middle(failing, working)) {
      const VersionState state = look_at(*middle);
      if (state.kind == Kind::works) {
        working = *middle;
      } else if (fails_like(state, m_good)) {
        failing = *middle;
      } else if (state.kind != Kind::unusable) {
        skip_for_other_failure(*middle, state);
      }
    }
    add_change(failing, working, ChangeKind::fixed);
  }

  void skip_for_other_failure(std::size_t version, const VersionState& state) {
    m_steps[version].mark = Mark::skipped;
    m_steps[version].reason = "another failure: " + state.reason;
  }

  bool is_last_worse(std::size_t last) {
    if (m_bad.kind != Kind::works) {
      return !fails_like(m_good, m_bad);
    }
    return m_good.kind == Kind::works && measure_step(last);
  }

  // A version that works may still fail while it is measured, which must not pass for "no change".
  Verdict note_breakdown(std::size_t base, std::size_t head) {
    for (const std::size_t version : {base, head}) {
      if (const VersionState state = m_search.state_of(version); state.kind != Kind::works) {
        m_steps[head].mark = Mark::skipped;
        m_steps[head].reason =
          fmt::format("{} cannot be measured: {}", m_search.versions[version], state.reason);
      }
    }
    return Verdict::inconclusive;
  }

  // Nothing if a side failed.
  std::optional<Comparison> take_pairs(std::size_t base, std::size_t head, const Question& question) {
    if (!m_search.metric) {
      return std::nullopt;
    }
    const Metric metric = *m_search.metric;
    const bool are_identical = m_search.are_identical && m_search.are_identical(base, head);
    const Sampler constant = [] { return Sample{0, 10ms}; }; // every judge can then decide as usual
    const auto samplers = are_identical ? Samplers{constant, constant} : m_search.samplers_of(base, head);
    if (!samplers) {
      return std::nullopt;
    }
    PairedSampler pairs(*samplers, m_search.rule, m_search.budget, m_seeds.next());
    if (is_exact(metric)) {
      return pairs.take_pair() ? std::optional(exact_comparison(pairs, metric, question.exact_boundary))
                               : std::nullopt;
    }
    const Judge& judge = question.judge;
    const auto is_settled = [&](const PairedTest& test) {
      return judge(test) != Verdict::inconclusive && !(question.wants_more && question.wants_more(test));
    };
    if (!pairs.take_pairs_until(is_settled)) {
      return std::nullopt;
    }
    Comparison comparison = comparison_of(pairs, metric);
    comparison.verdict = judge(pairs.test());
    if (are_identical) {
      comparison.basis = Basis::identical;
    }
    return comparison;
  }

  // The key under which a later search can reuse the answer. Nothing if a version has no fingerprint.
  std::optional<std::string> key_of(std::size_t base, std::size_t head, const Question& question) const {
    std::string key = question.purpose;
    for (const std::size_t version : {base, head}) {
      const auto fingerprint = m_search.fingerprint_of ? m_search.fingerprint_of(version) : "";
      if (!fingerprint) {
        return std::nullopt;
      }
      key += fmt::format(" {} {}", m_search.versions[version], *fingerprint);
    }
    return key;
  }

  // Samples until the question is decided, and notes the result in head's step.
  Verdict compare(std::size_t base, std::size_t head, const Question& question) {
    const std::optional<std::string> key = key_of(base, head, question);
    std::optional<Comparison> comparison;
    if (key && m_search.decided.contains(*key)) {
      comparison = m_search.decided.at(*key);
      if (m_search.on_reuse) {
        m_search.on_reuse(m_search.versions[base], m_search.versions[head]);
      }
    } else {
      comparison = take_pairs(base, head, question);
      if (!comparison) {
        return note_breakdown(base, head);
      }
      if (key && comparison->verdict != Verdict::inconclusive) {
        m_search.decided[*key] = *comparison;
        if (m_search.on_decision) {
          m_search.on_decision();
        }
      }
    }
    m_steps[head].against = m_search.versions[base];
    m_steps[head].comparison = comparison;
    return comparison->verdict;
  }

  // Whether the last version is slower than the first. Every later decision rests on the size of that step.
  bool measure_step(std::size_t last) {
    const auto is_vague = [](const PairedTest& test) {
      const double step = std::log(test.ratio());
      return test.verdict() == Verdict::slower &&
             !(test.shown_above(std::exp(0.7 * step)) && test.shown_below(std::exp(1.3 * step)));
    };
    const Verdict verdict = compare(0, last, {.purpose = "ends", .wants_more = is_vague});
    m_step = std::log(m_steps[last].comparison.value_or(Comparison()).ratio);
    return verdict == Verdict::slower;
  }

  std::optional<std::size_t> untried_middle(std::size_t good, std::size_t bad) const {
    const std::size_t middle = (good + bad) / 2;
    for (std::size_t distance = 0; distance < bad - good && interrupt_signal() == 0; ++distance) {
      for (const std::size_t version : {middle + distance, middle - distance}) {
        if (version > good && version < bad && !m_steps.contains(version)) {
          return version;
        }
      }
    }
    return std::nullopt;
  }

  // Judges a comparison with the good end: `slower` for a version that has the step, and `same` for one that
  // has not.
  Verdict side_of_step(const PairedTest& test) const {
    const bool is_bad = test.shown_above(std::exp(m_step / 3));
    const bool is_good = test.shown_below(std::exp(2 * m_step / 3));
    if (!is_bad && !is_good) {
      return Verdict::inconclusive;
    }
    return is_bad && (!is_good || test.ratio() > std::exp(m_step / 2)) ? Verdict::slower : Verdict::same;
  }

  Mark judge(std::size_t version) {
    const VersionState state = look_at(version);
    BisectStep& step = m_steps[version];
    if (state.kind == Kind::works && m_bad.kind == Kind::works) {
      const Verdict verdict = compare(0, version,
                                      {.purpose = fmt::format("middle of {}", m_step),
                                       .judge = [&](const PairedTest& test) { return side_of_step(test); },
                                       .exact_boundary = std::isfinite(m_step) ? std::exp(m_step / 2) : 1});
      step.mark = verdict == Verdict::slower ? Mark::bad : Mark::good;
      if (verdict == Verdict::inconclusive) {
        step.mark = Mark::skipped;
        step.reason =
          step.reason.empty() ? "too noisy to tell; a larger --budget may decide it" : step.reason;
      }
    } else if (state.kind == Kind::works ||
               (state.kind != Kind::unusable && state.signature == m_good.signature)) {
      step.mark = Mark::good;
    } else if (state.kind != Kind::unusable && !fails_like(state, m_bad)) {
      skip_for_other_failure(version, state);
    }
    return step.mark;
  }

  bool confirm(std::size_t good, std::size_t bad) {
    const bool is_slower = compare(good, bad, {"confirm"}) == Verdict::slower;
    if (!is_slower && m_steps[bad].reason.empty()) {
      m_steps[bad].reason = "fresh pairs do not confirm it against " + m_search.versions[good];
    }
    return is_slower;
  }

  void note_change(std::size_t before, const VersionState& was, std::size_t after, const VersionState& is) {
    if (!fails_like(was, is)) {
      add_change(before, after, change_to(is.kind));
      return;
    }
    if (is.kind != Kind::works) {
      return;
    }
    const Verdict verdict = compare(before, after, {"scan"});
    if (verdict == Verdict::slower) {
      add_change(before, after, ChangeKind::slower);
      m_steps[after].mark = Mark::bad;
    } else if (verdict == Verdict::faster) {
      add_change(before, after, ChangeKind::faster);
    }
  }

  void add_change(std::size_t before, std::size_t after, ChangeKind what) {
    const auto versions = std::span(m_search.versions).subspan(before + 1, after - before - 1);
    m_changes.push_back(
      {m_search.versions[before], m_search.versions[after], what, {versions.begin(), versions.end()}});
  }

  Bisection finish() {
    Bisection bisection{.changes = std::move(m_changes)};
    for (auto& [version, step] : m_steps) {
      bisection.steps.push_back(std::move(step));
    }
    return bisection;
  }

  Search& m_search;
  Random m_seeds;
  std::map<std::size_t, BisectStep> m_steps;
  std::vector<BisectChange> m_changes;
  VersionState m_good;
  VersionState m_bad;
  double m_step = 0; // ln(last / first)
};

} // namespace

Bisection bisect_versions(Search& search) {
  return Searcher(search).bisect();
}

Bisection scan_versions(Search& search) {
  return Searcher(search).scan();
}

} // namespace paceline
