#pragma once

#include "history/analysis.hpp"
#include "report/document/document.hpp"

namespace paceline {

Report steps_report(const Timeline& timeline, const std::vector<HistoryStep>& steps);
std::string render_steps_json(const Timeline& timeline, const std::vector<HistoryStep>& steps);

} // namespace paceline
