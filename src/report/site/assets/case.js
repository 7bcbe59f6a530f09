// The page of one case: its metrics, its steps and its kernels.
"use strict";

/** @param {Case} one */
function caseHeader(one) {
  return element("header", {},
    element("h1", { tabindex: "-1" }, one.name),
    element("p", { class: "muted" }, outcomeBadge(one.outcome), ` on ${one.machine}`));
}

/**
 * Plots whose zoom is kept in the URL, by revision id.
 * A revision that ran on several IREE releases gets the version added to its id.
 * @param {number[]} revisions
 */
function linkedPlotGroup(revisions) {
  const seen = new Set();
  const ids = revisions.map((revision) => {
    const { id, version } = HISTORY.revisions[revision];
    return seen.has(id) ? `${id}@${version}` : seen.add(id) && id;
  });
  const group = new PlotGroup(revisions, () => {
    const [first, last] = group.span;
    rememberInView({ from: first > 0 ? ids[first] : "", to: last < group.last ? ids[last] : "" });
  });
  const view = currentView();
  const [first, last] = ["from", "to"].map((key) => (view.has(key) ? ids.indexOf(view.get(key) || "") : -1));
  group.show(Math.max(first, 0), last < 0 ? group.last : last);
  return group;
}

/** @param {string} command */
function commandBlock(command) {
  const text = element("pre", {}, command);
  const copy = button("Copy", "Copy the command", () => {
    // Where the clipboard is refused, the text is left selected for the reader to copy.
    const selection = /** @type {Selection} */ (getSelection());
    selection.selectAllChildren(text);
    if (navigator.clipboard) {
      navigator.clipboard.writeText(command).then(() => (copy.textContent = "Copied"), () => {});
    }
  });
  return element("div", { class: "command" }, text, copy);
}

/** @param {Step} step */
function stepItem(step) {
  const item = element("li", {}, element("p", {},
    changeLabel(step), element("b", {}, metricTitle(step.metric)),
    element("span", { class: "muted" }, describeStepRange(step))));
  if (step.accepted !== null) {
    item.append(element("p", { class: "muted" }, `Accepted: ${step.accepted}`));
  }
  if (step.command) {
    item.append(commandBlock(step.command));
  }
  return item;
}

function plotHelp() {
  return element("p", { class: "help muted" },
    "Bands are intervals, dashed lines are steps, and triangles are changes of flags, inputs or toolchain. ",
    element("span", { class: "wide" },
      "Drag to zoom and double-click to reset, or focus a plot and use the arrow keys, +, − and 0."));
}

/** @param {CaseData} data */
function caseSections({ index, revisions, series, marks }) {
  const group = linkedPlotGroup(revisions);
  const steps = HISTORY.steps.filter((step) => step.case === index).sort((a, b) => a.after - b.after);
  const plot = (/** @type {Series} */ { name, kind, unit, values, low, high }) => group.add({
    title: kind === "metric" ? metricTitle(name) : name,
    unit,
    lines: [{ label: "", colour: kind === "metric" ? "accent" : "kernel", values, low, high }],
    steps: steps.filter((step) => kind === "metric" && step.metric === name),
    marks,
  });
  // The metric that a link names gets the large plot.
  const lead = currentView().get("metric");
  const metrics = series.filter((one) => one.kind === "metric")
    .sort((a, b) => Number(b.name === lead) - Number(a.name === lead));
  const kernels = series.filter((one) => one.kind === "kernel");
  const sections = [element("section", {},
    sectionHeading("Metrics", group.controls()),
    element("div", { class: "plots metrics" }, ...metrics.map(plot)), plotHelp())];
  if (steps.length > 0) {
    sections.push(element("section", {},
      sectionHeading("Steps"),
      element("ul", { class: "card steps" }, ...[...steps].reverse().map(stepItem))));
  }
  if (kernels.length > 0) {
    const order = element("span", { class: "muted" }, `${kernels.length}, slowest first`);
    sections.push(element("section", {},
      sectionHeading("Kernels", order, group.controls()),
      element("div", { class: "plots kernels" }, ...kernels.map(plot))));
  }
  return sections;
}
