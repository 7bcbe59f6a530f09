#include "app/subject.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "record/bundle.hpp"
#include "stages/repro/script.hpp"

namespace paceline {
namespace {

enum class PlanFormat : std::uint8_t { text, json, commands, matrix };

constexpr auto enum_names(PlanFormat /*tag*/) {
  return std::array{"text", "json", "commands", "matrix"};
}

struct PlanArguments {
  std::string name;
  SubjectOptions subject;
  PlanFormat format = PlanFormat::text;
  std::uint64_t shards = 1;
  std::string cache_dir;
};

std::string expectation_of(const Case& spec) {
  if (spec.skip) {
    return "skip: " + *spec.skip;
  }
  return spec.xfail ? "xfail: " + spec.xfail->reason : "";
}

std::string check_of(const Model& model) {
  if (model.reference.is_set()) {
    return model.reference.target.empty() ? model.reference.runtime : "target " + model.reference.target;
  }
  return is_checked(model) ? "expected values" : "nothing";
}

Document plan_document(const Plan& plan) {
  Table table{
    {{"case"}, {"driver"}, {"checked against"}, {"presets"}, {"limits", Align::below}, {"", Align::below}}};
  for (const Case& spec : plan.cases) {
    Strings limits;
    for (const Limit& limit : spec.limits) {
      limits.push_back(fmt::format("{} {}", name_of(limit.metric), format_metric(limit.metric, limit.bound)));
    }
    table.rows.push_back({{spec.id()},
                          {spec.device.driver},
                          {check_of(spec.model)},
                          {join(spec.presets, ", ")},
                          {limits.empty() ? "" : "limits: " + join(limits, ", "), Tone::muted},
                          {expectation_of(spec), Tone::muted}});
  }
  return {table, line_of(count_of(plan.cases.size(), "case"))};
}

Json list_of(const Strings& texts) {
  return Json::Array(texts.begin(), texts.end());
}

// What a bundle no longer needs.
Json origin_of(const Case& spec) {
  const auto& generator = spec.model.generator;
  return Json::Object{{"sha256", spec.model.sha256},
                      {"import_flags", list_of(spec.flags.import)},
                      {"generate", generator ? Json(Json::Object{{"command", list_of(generator->command)},
                                                                 {"depends", list_of(generator->depends)},
                                                                 {"packages", list_of(generator->packages)}})
                                             : Json()}};
}

Json plan_json(const Plan& plan) {
  Json::Array cases;
  for (const Case& spec : plan.cases) {
    Json::Object members{{"id", spec.id()}};
    append(members, case_to_json(spec).members());
    members.push_back({"origin", origin_of(spec)});
    members.push_back({"fallback", spec.fallback ? Json(spec.fallback->id()) : Json()});
    cases.emplace_back(std::move(members));
  }
  return Json::Object{{"cases", std::move(cases)}};
}

Result<std::string> plan_commands(const Plan& plan, const std::string& cache_dir, Console& console) {
  const auto store = TRY(open_cache(cache_dir, console));
  Strings sections;
  for (const Case& spec : plan.cases) {
    const Strings lines = spec.skip ? Strings{"# skipped"} : TRY(at(spec.id(), script_for(spec, *store)));
    sections.push_back(fmt::format("{}\n{}\n", commented("#", spec.id()), join(lines, "\n")));
  }
  return join(sections, "\n");
}

constexpr std::uint64_t k_most_jobs = 256;

// A job for each device and shard. Empty shards stay in, so that `report` can tell that none is missing.
Result<std::string> plan_matrix(const Plan& plan, std::uint64_t shards) {
  Strings devices;
  Json::Array jobs;
  for (const Case& spec : plan.cases) {
    if (!has(devices, spec.device.name)) {
      devices.push_back(spec.device.name);
      for (std::uint64_t index = 1; index <= shards; ++index) {
        jobs.emplace_back(Json::Object{{"device", spec.device.name},
                                       {"driver", spec.device.driver},
                                       {"shard", fmt::format("{}/{}", index, shards)}});
      }
    }
  }
  if (jobs.size() > k_most_jobs) {
    return bad_input("{} with --shards {} make {} jobs, and GitHub runs at most {} of a matrix",
                     count_of(devices.size(), "device"), shards, jobs.size(), k_most_jobs);
  }
  // On one line, as $GITHUB_OUTPUT wants it.
  const std::string indented = Json(Json::Object{{"include", std::move(jobs)}}).dump();
  std::string line;
  for (const std::string_view part : split_lines(indented)) {
    line += trim(part);
  }
  return line + "\n";
}

Result<std::string> render_plan(const Plan& plan, const PlanArguments& arguments, Console& console) {
  switch (arguments.format) {
  case PlanFormat::json:
    return plan_json(plan).dump();
  case PlanFormat::commands:
    return plan_commands(plan, arguments.cache_dir, console);
  case PlanFormat::matrix:
    return plan_matrix(plan, arguments.shards);
  case PlanFormat::text:
    break;
  }
  return render_text(plan_document(plan), console.style());
}

} // namespace

Subcommand plan_command() {
  const auto arguments = std::make_shared<PlanArguments>();
  const auto parse_shards = [](const std::string& text) -> Result<std::uint64_t> {
    const std::uint64_t count = TRY(parse_positive_count(text));
    return count <= k_most_jobs ? Result<std::uint64_t>(count)
                                : bad_input("GitHub runs at most {} jobs of a matrix", k_most_jobs);
  };
  return {
    .name = "plan",
    .summary = "Show what would run, without running anything",
    .examples = {"paceline plan --preset pr", "paceline plan --format commands",
                 "paceline plan --format matrix --shards 4"},
    .groups =
      {
        subject_argument(arguments->name),
        {"Output",
         {
           {"--format", "F", "text, json, commands (a shell script) or matrix (GitHub jobs)",
            set_parsed(arguments->format, parse_choice<PlanFormat>)},
           {"--json", "", "The same as --format json", set_to(arguments->format, PlanFormat::json)},
           {"--shards", "N", "Jobs for each device in a matrix (default: 1)",
            set_parsed(arguments->shards, parse_shards)},
           cache_option(arguments->cache_dir),
         }},
        model_options(arguments->subject),
        flag_options(arguments->subject.flags),
        selection_options(arguments->subject),
      },
    .run = [arguments](Console& console) -> Result<ExitCode> {
      const Plan plan = TRY(load_subject(arguments->name, arguments->subject, console)).plan;
      TRY(console.print(TRY(render_plan(plan, *arguments, console))));
      return ExitCode::ok;
    },
  };
}

} // namespace paceline
