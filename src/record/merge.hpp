#pragma once

#include "record/record.hpp"

namespace paceline {

// One record from those of several shards or devices. A case or a shard that comes twice is an error. A shard
// or a device that is missing leaves the result incomplete, with a warning that names it. `devices` are those
// to expect, if not all that the shards know of.
Result<Record> merge_records(std::vector<Record> records, const Strings& devices = {});

// Prefixes the result's file paths with `folder`, so that it can go into the record of another output folder.
CaseResult moved_below(CaseResult result, const std::string& folder);

} // namespace paceline
