#include "report/exports/page.hpp"

#include "base/embedded.hpp"
#include "base/enum.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/causes.hpp"
#include "report/parts/kernel_changes.hpp"
#include "report/views/record_report.hpp"

#include <cmath>

namespace paceline {

std::span<const EmbeddedFile> report_style();
std::span<const EmbeddedFile> report_script();

namespace {

constexpr std::size_t k_most_rows = 100;

std::string chart_row(std::string_view label, std::string_view marks, std::string_view figure) {
  return fmt::format(R"(<div class="label">{}</div><div class="track">{}</div><div class="figure">{}</div>)"
                     "\n",
                     escape_markup(label), marks, escape_markup(figure));
}

// On a logarithmic axis, with no change in the middle.
std::string interval_plot(const Ranking& ranking) {
  std::vector<std::pair<const CaseResult*, Comparison>> rows;
  double reach = std::log(1.05);
  for (const CaseResult* result : ranking.cases) {
    for (const Comparison& one : result->compared().metrics) {
      if (one.gated && one.low > 0 && one.high && std::isfinite(*one.high) && rows.size() < k_most_rows) {
        rows.emplace_back(result, one);
        reach = std::max({reach, -std::log(one.low.value_or(1)), std::log(*one.high)});
      }
    }
  }
  const auto place = [&](double ratio) { return 50 + (48 * std::log(ratio) / reach); };
  std::string html;
  for (const auto& [result, one] : rows) {
    const double low = place(one.low.value_or(1));
    html += chart_row(
      one.metric == Metric::latency ? result->id : fmt::format("{} ({})", result->id, name_of(one.metric)),
      fmt::format(
        R"(<i class="zero"></i><i class="range {0}" style="left:{1:.2f}%;width:{2:.2f}%"></i><i class="dot {0}" style="left:{3:.2f}%"></i>)",
        name_of(one.verdict), low, place(one.high.value_or(1)) - low, place(one.ratio)),
      verdict_span(one).text);
  }
  if (rows.empty()) {
    return {};
  }
  const Metric metric = rows.front().second.metric;
  return fmt::format(
    R"(<div class="chart intervals">
{}<div></div><div class="axis"><span>{}</span><span>no change</span><span>{}</span></div></div>
)",
    html, format_change(std::exp(-reach), metric), format_change(std::exp(reach), metric));
}

std::string cause_bars(const CaseResult& result) {
  constexpr std::size_t k_most_causes = 10;
  std::vector<KernelChange> changes = causes_of(result);
  changes.resize(std::min(changes.size(), k_most_causes));
  Duration longest = 1ns;
  for (const KernelChange& change : changes) {
    longest = std::max({longest, change.base_time, change.head_time});
  }
  const KernelLabels labels(result);
  std::string html;
  for (const KernelChange& change : changes) {
    html += chart_row(
      label_of(change, labels).text,
      fmt::format(
        R"(<i class="bar before" style="width:{:.2f}%"></i><i class="bar after {}" style="width:{:.2f}%"></i>)",
        100 * to_ns(change.base_time) / to_ns(longest), change.delta > 0ns ? "slower" : "faster",
        100 * to_ns(change.head_time) / to_ns(longest)),
      fmt::format("{} → {}", format_duration(change.base_time), format_duration(change.head_time)));
  }
  return changes.empty() ? ""
                         : fmt::format("<h3>{}</h3>\n<div class=\"chart bars\">\n{}</div>\n",
                                       escape_markup(result.id), html);
}

std::string section(std::string_view title, std::string_view html) {
  return html.empty() ? "" : fmt::format("<section>\n<h2>{}</h2>\n{}</section>\n", title, html);
}

// Only a listing needs one.
std::string script_for(const Report& report) {
  const auto is_listing = [](const Block& block) { return std::holds_alternative<Listing>(block); };
  return std::ranges::any_of(report.overview, is_listing) || std::ranges::any_of(report.details, is_listing)
           ? fmt::format("<script>\n{}</script>\n", report_script().front().content)
           : "";
}

std::string byline(const Record& record) {
  Strings parts{record.revision.id.empty() ? "" : "revision " + shorten(record.revision.id, 20),
                record.started};
  std::erase(parts, "");
  return join(parts, " · ");
}

} // namespace

std::string render_page(const Record& record) {
  const Ranking ranking = worst_first(record);
  const Report report = report_of(record, ranking, ranking.cases.size());
  Document answers(report.findings.begin(), report.findings.end());
  answers.insert(answers.end(), report.caveats.begin(), report.caveats.end());
  const bool is_alarming = ranking.count > 0 || !report.caveats.empty();
  std::string bars;
  for (const CaseResult* result :
       std::span(ranking.cases).first(std::min(ranking.cases.size(), k_most_rows))) {
    bars += cause_bars(*result);
  }
  return fmt::format(
    R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>paceline {0}</title>
<style>
{1}</style>
</head>
<body>
<header>
<h1>paceline {0}</h1>
{2}<p class="muted">{3}</p>
</header>
{4}{5}{6}{7}{8}{9}</body>
</html>
)",
    escape_markup(report.title), report_style().front().content, render_html(Document{report.totals}),
    escape_markup(byline(record)),
    section(is_alarming ? "Needs attention" : "Findings", render_html(answers)),
    section("Results", interval_plot(ranking) + render_html(report.overview)),
    section("Warnings", render_html(report.warnings)), section("Causes: base above, head below", bars),
    section("Details", render_html(report.details)), script_for(report));
}

} // namespace paceline
