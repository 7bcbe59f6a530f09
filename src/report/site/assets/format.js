// Numbers, revisions and metrics as people read them.
"use strict";

/** @type {Record<Unit, [number, string][]>} */
const SCALES = {
  ns: [[1e9, " s"], [1e6, " ms"], [1e3, " us"], [1, " ns"]],
  bytes: [[1e9, " GB"], [1e6, " MB"], [1e3, " kB"], [1, " B"]],
  count: [[1, ""]],
};

/** @param {string} metric */
function metricTitle(metric) {
  /** @type {Record<string, string | undefined>} */
  const counts = { dispatch_count: "dispatches", copy_count: "copies" };
  const words = counts[metric] || metric.replace(/_/g, " ");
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

/** @param {Step} step */
function formatChange({ ratio, metric }) {
  if (ratio === 0 || ratio === Number.MAX_VALUE) {
    return ratio === 0 ? "down to 0" : "up from 0";
  }
  const factor = Math.max(ratio, 1 / ratio);
  const size = `${factor.toFixed(factor < 9.995 ? 2 : 0)}x`;
  const [down, up] = HISTORY.units[metric] === "ns" ? ["faster", "slower"] : ["smaller", "larger"];
  return `${size === "1.00x" ? "slightly" : size} ${ratio < 1 ? down : up}`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} id */
function shortId(id) {
  return /^[0-9a-f]{12,}$/.test(id) ? id.slice(0, 8) : id;
}

/**
 * Names each revision by what varies more: the suite's revision, or IREE's version. Where that does not
 * tell two apart, the other is added.
 * @param {Revision[]} revisions
 */
function nameRevisions(revisions) {
  const ids = revisions.map(({ id }) => shortId(id));
  const versions = revisions.map(({ version }) => version);
  const byVersion = new Set(versions.filter(Boolean)).size > new Set(ids).size;
  const [first, second] = byVersion ? [versions, ids] : [ids, versions];
  const uses = new Map();
  first.forEach((name) => uses.set(name, (uses.get(name) || 0) + 1));
  return first.map((name, at) => (name && uses.get(name) === 1 ? name : `${name} ${second[at]}`.trim()));
}

/** @type {string[] | undefined} */
let revisionNames;

/** @param {number} revision */
function revisionName(revision) {
  revisionNames = revisionNames || nameRevisions(HISTORY.revisions);
  return revisionNames[revision];
}

/** @param {number} revision */
function describeRevision(revision) {
  const { id, version, started } = HISTORY.revisions[revision];
  const release = version && version !== id ? `IREE ${version}` : "";
  return [shortId(id), release, started.slice(0, 10)].filter(Boolean).join(" · ");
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
