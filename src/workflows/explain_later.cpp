#include "workflows/explain_later.hpp"

#include "base/interrupt.hpp"

namespace paceline {

void ExplainLater::add(std::size_t position, CaseResult result, Explain explain) {
  const std::scoped_lock lock(m_mutex);
  m_waiting[position] = {std::move(result), std::move(explain)};
}

void ExplainLater::explain_all(const std::function<void()>& announce, const ResultSink& sink) {
  // A passing case without a base needs no announcement: it only gets a quick search for a NaN and its
  // floors, or else the tuning that the user asked for.
  const bool takes_long = std::ranges::any_of(m_waiting, [](const auto& waiting) {
    const CaseResult& result = waiting.second.first;
    return result.outcome() != Outcome::pass || result.base() != nullptr;
  });
  if (takes_long && announce && interrupt_signal() == 0) {
    announce();
  }
  for (; !m_waiting.empty() && interrupt_signal() == 0; m_waiting.erase(m_waiting.begin())) {
    auto& [result, explain] = m_waiting.begin()->second;
    explain(result);
    sink(m_waiting.begin()->first, std::move(result));
  }
}

} // namespace paceline
