// One plot over revisions, with a readout in place of dygraphs' legend, which takes HTML.
"use strict";

/** @param {string} name */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

class Plot {
  /** @param {PlotGroup} group @param {PlotContent} content */
  constructor(group, content) {
    this.group = group;
    this.content = content;
    /** @type {Dygraph | null} */
    this.graph = null;
    /** @type {number | null} The position that the pointer or the keyboard has picked. */
    this.cursor = null;
    this.stale = true;
    this.figures = element("div", { class: "figures" });
    this.note = element("p", { class: "note" });
    this.area = element("div", {
      class: "plot",
      tabindex: "0",
      role: "application",
      "aria-label": `${content.title}. Arrow keys pick a revision, plus and minus zoom, 0 resets.`,
    });
    this.area.addEventListener("keydown", (event) => this.onKey(event));
    this.area.addEventListener("focus", () => this.announce("polite"));
    this.area.addEventListener("blur", () => this.announce("off"));
    const caption = element("figcaption", {}, element("h3", {}, content.title), this.figures, this.note);
    this.node = element("figure", { class: "card" }, caption, this.area);
    this.read(null);
  }

  /**
   * Only the plot in focus speaks to a screen reader.
   * @param {string} manner
   */
  announce(manner) {
    [this.figures, this.note].forEach((node) => node.setAttribute("aria-live", manner));
  }

  /**
   * Shows the values at a position, or at the last one in view.
   * @param {number | null} position
   */
  read(position) {
    this.cursor = position;
    const at = position === null ? this.group.span[1] : position;
    const { lines, unit, steps, marks } = this.content;
    const revision = this.group.revisions[at];
    this.figures.replaceChildren(...lines.map(({ label, colour, values, low, high }) => {
      const value = element("b", {}, formatValue(values[at], unit, 4));
      if (label) {
        return element("span", {}, element("i", { class: `swatch ${colour}` }), value, ` ${label}`);
      }
      const bounds = low && high && low[at] !== null ? [low[at], high[at]] : [];
      const interval = bounds.map((bound) => formatValue(bound, unit, 4)).join(" – ");
      return element("span", {}, element("small", {}, interval), " ", value);
    }));
    this.note.textContent = this.note.title = [
      describeRevision(revision),
      ...steps.filter((step) => step.after === revision).map((step) => formatChange(step)),
      ...marks.filter((mark) => mark.revision === revision).map((mark) => mark.text),
    ].join(" · ");
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { group } = this;
    const at = this.cursor === null ? group.span[1] : this.cursor;
    const stride = event.shiftKey ? 10 : 1;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.pick(at - stride),
      ArrowRight: () => this.pick(at + stride),
      Home: () => this.pick(0),
      End: () => this.pick(group.last),
      "+": () => group.zoom(0.5, at),
      "=": () => group.zoom(0.5, at),
      "-": () => group.zoom(2, at),
      0: () => group.reset(),
      Escape: () => group.reset(),
    };
    const action = actions[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  /** @param {number} position */
  pick(position) {
    const at = Math.max(0, Math.min(position, this.group.last));
    const [first, last] = this.group.span;
    this.group.pan(Math.min(0, at - first) + Math.max(0, at - last));
    this.read(at);
    if (this.graph) {
      this.graph.setSelection(at);
    }
  }

  /** Brings the plot up to date with its group's span and the theme. */
  draw() {
    const [first, last] = this.group.span;
    const margin = Math.max(0.3, (last - first) / 100);
    const { lines } = this.content;
    const options = {
      dateWindow: [first - margin, last + margin],
      colors: lines.map((line) => themeColour(line.colour)),
      gridLineColor: themeColour("line"),
      axisLineColor: themeColour("line"),
      drawPoints: last - first < 50,
      strokeWidth: last - first < 400 ? 1.75 : 1,
      valueRange: valueRange(lines, this.group.span),
    };
    if (this.graph) {
      this.graph.updateOptions(options);
    } else {
      this.graph = new Dygraph(this.area, this.rows(), { ...this.fixedOptions(), ...options });
    }
    this.stale = false;
    if (this.cursor !== null && this.cursor >= first && this.cursor <= last) {
      this.graph.setSelection(this.cursor);
    } else {
      this.graph.clearSelection();
      this.read(null);
    }
  }

  rows() {
    return this.group.revisions.map((_, at) => [at, ...this.content.lines.map(({ values, low, high }) => {
      const value = values[at];
      /** @param {Values | undefined} ends */
      const bound = (ends) => (ends && ends[at] !== null ? ends[at] : value);
      return value === null ? null : [bound(low), value, bound(high)];
    })]);
  }

  fixedOptions() {
    const { group, content } = this;
    return {
      labels: ["revision", ...content.lines.map((_, i) => `line ${i}`)],
      legend: "never",
      customBars: true,
      fillAlpha: 0.2,
      pointSize: 2.25,
      highlightCircleSize: 4,
      axisLabelFontSize: 11,
      axes: {
        x: { ticker: revisionTicker(group.revisions), drawGrid: false, axisLabelWidth: 100 },
        y: { ticker: valueTicker(content.unit), axisLabelWidth: 58 },
      },
      // Without the touch handlers, which would stop a phone from scrolling past the plot.
      interactionModel: {
        mousedown: Dygraph.defaultInteractionModel.mousedown,
        willDestroyContextMyself: true,
        dblclick: () => group.reset(),
      },
      zoomCallback: (/** @type {number} */ from, /** @type {number} */ to) =>
        group.show(Math.round(from), Math.round(to)),
      /** @type {(event: Event, position: number) => void} */
      highlightCallback: (_, position) => this.read(position),
      unhighlightCallback: () => this.read(null),
      underlayCallback: this.drawEvents.bind(this),
    };
  }

  /**
   * Steps are dashed lines. Marks are small triangles on the axis, as there may be one at every revision.
   * @param {CanvasRenderingContext2D} context
   * @param {{x: number, y: number, w: number, h: number}} box
   * @param {Dygraph} graph
   */
  drawEvents(context, box, graph) {
    const xOf = (/** @type {number} */ revision) => graph.toDomXCoord(this.group.positionOf(revision));
    context.save();
    context.fillStyle = themeColour("mark");
    for (const mark of this.content.marks) {
      const [x, y] = [xOf(mark.revision), box.y + box.h];
      if (x >= box.x && x <= box.x + box.w) {
        context.fill(new Path2D(`M${x - 3.5} ${y}h7l-3.5 -6z`));
      }
    }
    context.font = "600 11px system-ui, sans-serif";
    context.setLineDash([3, 3]);
    let labelledTo = -Infinity;
    for (const step of this.content.steps) {
      const x = (xOf(step.before) + xOf(step.after)) / 2;
      if (x < box.x || x > box.x + box.w) {
        continue;
      }
      context.strokeStyle = context.fillStyle = themeColour(stepColour(step));
      context.beginPath();
      context.moveTo(x, box.y);
      context.lineTo(x, box.y + box.h);
      context.stroke();
      const label = formatChange(step);
      const { width } = context.measureText(label);
      const left = x + 5 + width < box.x + box.w ? x + 5 : x - 5 - width;
      if (left > labelledTo) {
        context.fillText(label, left, box.y + 10);
        labelledTo = left + width;
      }
    }
    context.restore();
  }
}
