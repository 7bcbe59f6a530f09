#include "app/jobs/job.hpp"

#include "app/revision.hpp"

namespace paceline {

std::vector<CaseStart> starts_of(const Subject& subject, const Toolchain& toolchain) {
  std::map<std::string, const CaseResult*> built;
  for (std::size_t i = 0; subject.built && i < subject.built->cases.size(); ++i) {
    built[subject.built->cases[i].id] = &subject.built->cases[i];
  }
  std::vector<CaseStart> starts;
  starts.reserve(subject.plan.cases.size());
  for (const Case& spec : subject.plan.cases) {
    CaseStart& start = starts.emplace_back(CaseStart{spec, toolchain});
    if (const auto earlier = built.find(spec.id()); earlier != built.end()) {
      start.built = *earlier->second;
    }
  }
  return starts;
}

ToolchainRecord toolchain_record(const Subject& subject, const Toolchain& toolchain) {
  ToolchainRecord record = toolchain_record_of(toolchain);
  if (const auto builder = subject.built ? subject.built->toolchains.head : std::nullopt;
      builder && !builder->version.empty()) {
    record.version = builder->version;
    record.commit = builder->commit;
  }
  return record;
}

void describe_run(Record& record, const Subject& subject, const Toolchain& toolchain,
                  const WorkOptions& options) {
  const ToolchainRecord& head = record.toolchains.head.emplace(toolchain_record(subject, toolchain));
  record.shard = subject.plan.shard;
  record.revision = subject.built && options.revision.empty()
                      ? subject.built->revision
                      : find_revision(options.revision, subject.plan.folder, head.version);
}

} // namespace paceline
