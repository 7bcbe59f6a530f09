#pragma once

#include "workflows/result_sink.hpp"

#include <map>
#include <mutex>

namespace paceline {

// Explanations take long, so they wait until every case has its result and that has been shown.
class ExplainLater {
public:
  using Explain = std::function<void(CaseResult&)>;

  // Safe to call from several threads.
  void add(std::size_t position, CaseResult result, Explain explain);
  bool is_empty() const { return m_waiting.empty(); }
  // Gives the sink each result again. It does not announce that there are none.
  void explain_all(const std::function<void()>& announce, const ResultSink& sink);

private:
  std::mutex m_mutex;
  std::map<std::size_t, std::pair<CaseResult, Explain>> m_waiting;
};

} // namespace paceline
