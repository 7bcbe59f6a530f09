// Ticks for the plots. dygraphs inserts their labels as HTML.
"use strict";

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * The least of 1, 2 or 5 times a power of ten that reaches `least`.
 * @param {number} least
 */
function roundStride(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
}

/** @param {number[]} revisions */
function revisionTicker(revisions) {
  const longest = revisions.reduce((most, revision) => Math.max(most, revisionName(revision).length), 0);
  const labelPixels = 24 + 7 * Math.min(longest, 14);
  return (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ pixels) => {
    const stride = Math.max(1, Math.ceil(((to - from) * labelPixels) / Math.max(pixels, 1)));
    const ticks = [];
    for (let v = Math.max(0, Math.ceil(from)); v <= to && v < revisions.length; v += stride) {
      const name = revisionName(revisions[v]);
      // Long labels, such as those of nightly builds, differ at the end.
      ticks.push({ v, label: escapeHtml(name.length > 14 ? `…${name.slice(-13)}` : name) });
    }
    return ticks;
  };
}

/**
 * Round numbers in the unit shown, with enough decimals to tell them apart.
 * @param {Unit} unit
 */
function valueTicker(unit) {
  return (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ pixels) => {
    const [size, suffix] = scaleOf(to, unit);
    const stride = roundStride(Math.max(1, ((to - from) * 30) / Math.max(pixels, 1)) / size);
    const decimals = Math.max(0, -Math.floor(Math.log10(stride)));
    const ticks = [];
    for (let i = Math.max(0, Math.ceil(from / size / stride)); i * stride * size <= to; ++i) {
      ticks.push({ v: i * stride * size, label: (i * stride).toFixed(decimals) + suffix });
    }
    return ticks;
  };
}

/**
 * The range of the value axis, which is never so narrow that noise fills it.
 * @param {Line[]} lines
 * @param {Span} span
 */
function valueRange(lines, [first, last]) {
  let [least, most] = [Infinity, 0];
  for (const values of lines.flatMap((line) => [line.values, line.low || [], line.high || []])) {
    for (const value of values.slice(first, last + 1)) {
      if (value !== null) {
        [least, most] = [Math.min(least, value), Math.max(most, value)];
      }
    }
  }
  if (most === 0) {
    return [0, 1];
  }
  const reach = Math.max((most - least) * 0.62, most * 0.03);
  return [(least + most) / 2 - reach, (least + most) / 2 + reach];
}
