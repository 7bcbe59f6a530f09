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
  // Explains each result and gives it to the sink again. Calls `announce` first if a long search is ahead.
  void explain_all(const std::function<void()>& announce, const ResultSink& sink);

private:
  std::mutex m_mutex;
  std::map<std::size_t, std::pair<CaseResult, Explain>> m_waiting;
};

} // namespace paceline
