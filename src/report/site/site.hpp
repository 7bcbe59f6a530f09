#pragma once

#include "history/analysis.hpp"
#include "stages/shared/output_folder.hpp"

namespace paceline {

// The dashboard: the files of assets/, and the data that site.d.ts describes.

Strings site_file_names();
Result<> write_site(OutputFolder& out, const Timeline& timeline, const std::vector<HistoryStep>& steps);

} // namespace paceline
