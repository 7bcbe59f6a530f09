#include "workflows/update_config.hpp"

#include "base/json/fields.hpp"
#include "diagnose/crash.hpp"

namespace paceline {
namespace {

// Nothing for a new failure, unless those are accepted.
std::optional<CaseLists> lists_for(const CaseResult& result, CaseLists lists, NewFailures new_failures) {
  const bool expected_compile_failure = lists.erase(CaseList::compile_failures) > 0;
  if (result.failure() == nullptr) {
    if (result.conformance && !result.conformance->compile_only) {
      lists.erase(CaseList::run_failures);
    }
    return lists;
  }
  const bool compiles = result.failure()->stage > Stage::compile;
  lists.erase(CaseList::run_failures);
  if (result.failure()->kind == ErrorKind::timeout) {
    lists.insert(compiles ? CaseList::skip_run : CaseList::skip_compile);
    return lists;
  }
  // Getting further than before is progress. Failing earlier is a new failure.
  lists.insert(compiles ? CaseList::run_failures : CaseList::compile_failures);
  return new_failures == NewFailures::accepted || (compiles && expected_compile_failure)
           ? std::optional(lists)
           : std::nullopt;
}

// A crash reads differently on a host without llvm-symbolizer, which is no reason for an edit.
void renew(std::string& known, const std::string& signature) {
  if (!have_same_cause(known, signature)) {
    known = signature;
  }
}

} // namespace

Result<ConfigUpdate> plan_update(const fs::path& config_file, const std::vector<TestCase>& cases,
                                 const Record& record, NewFailures new_failures) {
  std::map<std::string, std::string> names; // by id
  for (const TestCase& test : cases) {
    if (test.config->file == config_file) {
      names[test.id()] = test.name;
    }
  }
  ConformanceConfig config = TRY(read_conformance_config(config_file));
  std::map<std::string, CaseLists> wanted;
  auto signatures = config.signatures;
  ConfigUpdate update;
  for (const CaseResult& result : record.cases) {
    if (!names.contains(result.id) ||
        (result.failure() != nullptr && result.failure()->kind == ErrorKind::sanitizer)) {
      continue;
    }
    const std::string& name = names[result.id];
    const bool is_hang = result.failure() != nullptr && result.failure()->kind == ErrorKind::timeout;
    if (result.outcome() == Outcome::xpass || result.outcome() == Outcome::fail) {
      const auto lists = lists_for(result, config.listed[name], new_failures);
      if (!lists) {
        update.left_out.push_back(name);
        continue;
      }
      wanted[name] = *lists;
      signatures.erase(name);
      if (is_hang) {
        update.hangs.push_back(name);
      }
    }
    if (result.failure() != nullptr && !is_hang &&
        (result.outcome() == Outcome::xfail || result.outcome() == Outcome::fail)) {
      renew(signatures[name], result.failure()->signature);
    }
  }
  const std::string text = TRY(read_file(config_file));
  if (std::string edited = TRY(with_lists(text, wanted)); edited != text) {
    TRY(at("the edit went wrong, and nothing was written", parse_conformance_config(edited, config_file)));
    update.edits.push_back({config_file, text, std::move(edited)});
  }
  if (const fs::path beside = signatures_file_of(config_file); signatures != config.signatures) {
    update.edits.push_back({beside, read_file(beside).value_or(""), to_json(signatures).dump()});
  }
  return update;
}

} // namespace paceline
