// The front page: what moved most, every case, and outcomes over time.
"use strict";

const MOST_MOVERS = 6;
// Hundreds of rows are slow to lay out, and push the outcomes out of reach.
const FIRST_ROWS = 50;
const OUTCOMES = ["pass", "xfail", "fail", "xpass", "flaky", "error", "skip"];

/** The largest step of each case that moved, those not yet accepted first. */
function biggestMovers() {
  const size = (/** @type {Step} */ step) => Math.abs(Math.log(step.ratio));
  const steps = [...HISTORY.steps].sort(
    (a, b) => Number(a.accepted !== null) - Number(b.accepted !== null) || size(b) - size(a));
  const seen = new Set();
  return steps.filter((step) => !seen.has(step.case) && seen.add(step.case)).slice(0, MOST_MOVERS);
}

/** @param {Step} step */
function moverCard(step) {
  const one = HISTORY.cases[step.case];
  const metric = metricTitle(step.metric) + (step.accepted === null ? "" : ", accepted");
  return element("a", { class: "card mover", href: caseAddress(one, step.metric) },
    element("div", {}, changeLabel(step), element("span", { class: "muted" }, metric)),
    element("b", {}, one.name),
    element("small", {}, `${describeStepRange(step)} · ${one.machine}`));
}

function moversSection() {
  const movers = biggestMovers();
  return element("section", {}, sectionHeading("Biggest movers"), movers.length > 0
    ? element("div", { class: "movers" }, ...movers.map(moverCard))
    : element("p", { class: "card muted" }, "No lasting change has been found."));
}

/** @param {Case} one @param {Step | undefined} step */
function caseRow(one, step) {
  const metric = one.metric === "latency" ? "" : metricTitle(one.metric);
  return element("tr", {},
    element("td", { class: "name" },
      element("a", { href: caseAddress(one) }, one.name), element("small", {}, one.machine)),
    element("td", { class: "trend" }, sparkline(one.spark)),
    element("td", { class: one.latest === null ? "number muted" : "number" },
      formatValue(one.latest, one.unit), element("small", {}, metric)),
    element("td", { class: "number wide" },
      ...(step ? [changeLabel(step), element("small", {}, revisionName(step.after))] : [])),
    element("td", { class: one.outcome === "pass" ? "outcome passed" : "outcome" },
      outcomeBadge(one.outcome)));
}

/** @param {string} query */
function casesSection(query) {
  const lastSteps = new Map(HISTORY.steps
    .filter((step) => step.metric === HISTORY.cases[step.case].metric)
    .sort((a, b) => a.after - b.after)
    .map((step) => [step.case, step]));
  const body = element("tbody", {});
  const texts = HISTORY.cases.map((one) => `${one.name} ${one.machine} ${one.outcome}`.toLowerCase());
  const count = element("span", { class: "muted", role: "status" });
  const none = element("p", { class: "muted" }, "No case matches.");
  const search = element("input", {
    type: "search", value: query, placeholder: "Search cases, machines, outcomes", "aria-label": "Search",
  });
  const more = button("Show all", "Show all cases", () => {
    rememberInView({ all: "1" });
    filter();
    body.getElementsByTagName("a")[FIRST_ROWS].focus();
  });
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = [...texts.keys()].filter((index) => words.every((word) => texts[index].includes(word)));
    const shown = currentView().has("all") ? found : found.slice(0, FIRST_ROWS);
    body.replaceChildren(...shown.map((index) => caseRow(HISTORY.cases[index], lastSteps.get(index))));
    count.textContent = `${found.length < texts.length ? `${found.length} of ` : ""}${texts.length}`;
    none.hidden = found.length > 0;
    more.hidden = shown.length === found.length;
  };
  filter();
  search.addEventListener("input", () => {
    filter();
    rememberInView({ q: search.value });
  });
  const columns = [
    ["Case", "name"], ["Recent", "trend"], ["Latest", "number"], ["Last step", "number wide"],
    ["Outcome", "outcome"],
  ].map(([title, kind]) => element("th", { class: kind, scope: "col" }, title));
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...columns)), body);
  return element("section", {},
    sectionHeading("Cases", count, search), element("div", { class: "card cases" }, table, none, more));
}

/** @param {Outcomes} outcomes */
function outcomesPlot({ name, revisions, counts }) {
  const lines = OUTCOMES.filter((outcome) => outcome in counts)
    .map((outcome) => ({ label: outcome, colour: outcome, values: counts[outcome] }));
  return new PlotGroup(revisions).add({ title: name, unit: "count", lines, steps: [], marks: [] });
}

/** @param {string} query */
function overviewPage(query) {
  const { revisions, cases, steps, outcomes } = HISTORY;
  const facts = [
    counted(cases.length, "measured case"), counted(revisions.length, "revision"),
    counted(steps.length, "step"),
    revisions.length > 0 ? `latest ${describeRevision(revisions.length - 1)}` : "",
  ];
  const page = [element("header", {},
    element("h1", { tabindex: "-1" }, "Performance history"),
    element("p", { class: "muted" }, facts.filter(Boolean).join(" · ")))];
  if (cases.length > 0) {
    page.push(moversSection(), casesSection(query));
  }
  if (outcomes.length > 0) {
    page.push(element("section", {},
      sectionHeading("Outcomes"), element("div", { class: "plots" }, ...outcomes.map(outcomesPlot))));
  }
  return page;
}
