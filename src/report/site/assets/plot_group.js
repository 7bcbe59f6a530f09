// Plots that share their revisions and zoom together. Only those near the screen are drawn.
"use strict";

class PlotGroup {
  /** @param {number[]} revisions @param {() => void} onZoom */
  constructor(revisions, onZoom = () => {}) {
    this.revisions = revisions;
    this.last = revisions.length - 1;
    this.onZoom = onZoom;
    this.positions = new Map(revisions.map((revision, position) => [revision, position]));
    /** @type {Span} The first and last positions in view. */
    this.span = [0, this.last];
    /** @type {Map<Element, Plot>} */
    this.plots = new Map();
    /** @type {Set<Element>} */
    this.near = new Set();
    this.observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        this.near[isIntersecting ? "add" : "delete"](target);
      }
      this.drawNear();
    }, { rootMargin: "600px" });
    PlotGroup.open.push(this);
  }

  /** dygraphs listens on the window, so a plot outlives its page unless it is destroyed. */
  static closeAll() {
    for (const group of PlotGroup.open.splice(0)) {
      group.observer.disconnect();
      group.near.clear();
      group.plots.forEach((plot) => plot.graph && plot.graph.destroy());
    }
  }

  /** @param {PlotContent} content */
  add(content) {
    const plot = new Plot(this, content);
    this.plots.set(plot.node, plot);
    this.observer.observe(plot.node);
    return plot.node;
  }

  /** @param {number} revision */
  positionOf(revision) {
    return this.positions.get(revision) || 0;
  }

  drawNear() {
    this.plots.forEach((plot, node) => plot.stale && this.near.has(node) && plot.draw());
  }

  redraw() {
    this.plots.forEach((plot) => (plot.stale = true));
    this.drawNear();
  }

  /**
   * Keeps the width of a span that runs off either end.
   * @param {number} first
   * @param {number} last
   */
  show(first, last) {
    const width = Math.min(Math.max(last - first, 1), this.last);
    const start = Math.max(0, Math.min(first, this.last - width));
    this.span = [start, start + width];
    this.redraw();
    this.onZoom();
  }

  reset() {
    this.show(0, this.last);
  }

  /** @param {number} factor */
  zoom(factor, centre = (this.span[0] + this.span[1]) / 2) {
    const width = Math.round((this.span[1] - this.span[0]) * factor);
    const first = Math.round(centre - width / 2);
    this.show(first, first + width);
  }

  /** @param {number} distance */
  pan(distance) {
    if (distance !== 0) {
      this.show(this.span[0] + distance, this.span[1] + distance);
    }
  }

  controls() {
    const half = () => Math.ceil((this.span[1] - this.span[0]) / 2);
    return element("div", { class: "controls", role: "group", "aria-label": "Zoom" },
      button("←", "Earlier", () => this.pan(-half())),
      button("−", "Zoom out", () => this.zoom(2)),
      button("+", "Zoom in", () => this.zoom(0.5)),
      button("→", "Later", () => this.pan(half())),
      button("All", "All revisions", () => this.reset()));
  }
}

/** @type {PlotGroup[]} */
PlotGroup.open = [];
