#pragma once

#include "base/files.hpp"
#include "base/json/json.hpp"
#include "record/record.hpp"

namespace paceline {

Json record_to_json(const Record& record);
// Serializes one case at a time, since the JSON tree of a large record takes many times the memory of its
// text.
std::string record_to_text(const Record& record);
Result<Record> record_from_json(const Json& json);

// A record may be of any size if it is laid out as record_to_text() does it, since it can then be read a case
// at a time. Nothing for a file that is small, or laid out otherwise.
Result<std::optional<Record>> read_large_record(const fs::path& file);

// `path` is a results.json, or the output folder that holds one.
Result<Record> read_record(const fs::path& path);

Json compilation_to_json(const Compilation& compilation);
Result<Compilation> compilation_from_json(const Json& json);
Json peaks_to_json(const Peaks& peaks);
Result<Peaks> peaks_from_json(const Json& json);

Json kernel_changes_to_json(const std::vector<KernelChange>& changes);
Json overhead_changes_to_json(const std::vector<OverheadChange>& changes);
Json overhead_to_json(const OverheadTimes& times);

Json comparisons_to_json(const std::map<std::string, Comparison>& comparisons);
Result<std::map<std::string, Comparison>> comparisons_from_json(const Json& json);

} // namespace paceline
