// Small parts that the views share. Names are untrusted, so strings only ever become text nodes.
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

/** @param {string} text @param {string} label @param {() => void} action */
function button(text, label, action) {
  const node = element("button", { type: "button", title: label, "aria-label": label }, text);
  node.addEventListener("click", action);
  return node;
}

/** @param {string} title @param {...(Node | string)} beside */
function sectionHeading(title, ...beside) {
  return element("div", { class: "heading" }, element("h2", {}, title), ...beside);
}

/** @param {string} outcome */
function outcomeBadge(outcome) {
  return element("span", { class: `badge ${outcome}` }, outcome);
}

/** @param {Step} step */
function changeLabel(step) {
  return element("span", { class: `change ${stepColour(step)}` }, formatChange(step));
}

/** @param {Values} values */
function sparkline(values) {
  const present = /** @type {number[]} */ (values.filter((value) => value !== null));
  const [least, most] = [Math.min(...present), Math.max(...present)];
  // The height stands for at least a tenth of the value, so that noise looks flat.
  const range = Math.max(most - least, most / 10) || 1;
  const points = values.map((value, i) => {
    if (value === null) {
      return "";
    }
    const x = values.length === 1 ? 117 : 3 + (114 * i) / (values.length - 1);
    const y = 14 - (22 * (value - (least + most) / 2)) / range;
    const at = `${x.toFixed(1)} ${y.toFixed(1)}`;
    // "h0" gives a point between two gaps something to draw.
    return i === 0 || values[i - 1] === null ? `M${at}h0` : `L${at}`;
  });
  const namespace = "http://www.w3.org/2000/svg";
  const path = document.createElementNS(namespace, "path");
  path.setAttribute("d", points.join(""));
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", "spark");
  svg.setAttribute("viewBox", "0 0 120 28");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}

/** The view that the address asks for. */
function currentView() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * Updates the URL, so that the view can be linked to, without adding to the browser's history.
 * @param {Record<string, string>} changes
 */
function rememberInView(changes) {
  const view = currentView();
  Object.entries(changes).forEach(([key, value]) => (value ? view.set(key, value) : view.delete(key)));
  history.replaceState(null, "", `#${view}`);
}

/**
 * A case can be in the history once for each command.
 * @param {string | null} name
 * @param {string | null} machine
 */
function casesNamed(name, machine) {
  return HISTORY.cases.filter((one) => one.name === name && (machine === null || one.machine === machine));
}

/**
 * Links to a case by name, because indexes change as the history grows.
 * @param {Case} one
 */
function caseAddress(one, metric = "") {
  const view = new URLSearchParams({ case: one.name, machine: one.machine });
  const namesake = casesNamed(one.name, one.machine).indexOf(one);
  if (namesake > 0) {
    view.set("n", String(namesake));
  }
  if (metric && metric !== one.metric) {
    view.set("metric", metric);
  }
  return `#${view}`;
}
