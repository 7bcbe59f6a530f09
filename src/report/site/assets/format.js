// Numbers, revisions and metrics as people read them.
"use strict";

/** @type {Record<Unit, [number, string][]>} */
const SCALES = {
  ns: [[1e9, " s"], [1e6, " ms"], [1e3, " µs"], [1, " ns"]],
  bytes: [[2 ** 30, " GiB"], [2 ** 20, " MiB"], [2 ** 10, " KiB"], [1, " B"]],
  count: [[1, ""]],
};

/** @param {string} metric */
function metricTitle(metric) {
  const words = metric === "dispatch_count" ? "dispatches" : metric.replace(/_/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * The divisor and suffix that suit a value.
 * @param {number} value
 * @param {Unit} unit
 */
function scaleOf(value, unit) {
  const scales = SCALES[unit];
  return scales.find(([size]) => value >= size) || scales[scales.length - 1];
}

/** @param {number | null} value @param {Unit} unit */
function formatValue(value, unit, digits = 3) {
  if (value === null) {
    return "no result";
  }
  const [size, suffix] = scaleOf(value, unit);
  const scaled = value / size;
  const decimals = size === 1 ? 0 : Math.max(0, digits - 1 - Math.floor(Math.log10(scaled)));
  return scaled.toFixed(decimals) + suffix;
}

/** @param {number} ratio */
function formatChange(ratio) {
  if (ratio <= 0.5) {
    return `${ratio.toPrecision(2)}×`;
  }
  if (ratio >= 2) {
    return `${ratio.toFixed(1)}×`;
  }
  return `${ratio >= 1 ? "+" : "−"}${(Math.abs(ratio - 1) * 100).toFixed(1)}%`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} revision */
function revisionName(revision) {
  const { id } = HISTORY.revisions[revision];
  return /^[0-9a-f]{12,}$/.test(id) ? id.slice(0, 8) : id;
}

/** @param {number} revision */
function describeRevision(revision) {
  const { id, version, started } = HISTORY.revisions[revision];
  const release = version && version !== id ? `IREE ${version}` : "";
  return [revisionName(revision), release, started.slice(0, 10)].filter(Boolean).join(" · ");
}

/** @param {Step} step */
function describeStepRange(step) {
  return `${revisionName(step.before)} → ${revisionName(step.after)}`;
}

/**
 * The name of a step's colour.
 * @param {Step} step
 */
function stepColour(step) {
  if (step.accepted !== null) {
    return "muted";
  }
  return step.ratio > 1 ? "bad" : "good";
}
