// What site.cpp writes for the scripts in assets/, and the part of dygraphs that they use.

type Unit = "ns" | "bytes" | "count";
/** Null is a gap. */
type Values = (number | null)[];
type Span = [number, number];

interface Revision {
  id: string;
  version: string;
  started: string;
}

interface Case {
  name: string;
  machine: string;
  metric: string;
  unit: Unit;
  latest: number | null;
  outcome: string;
  spark: Values;
}

/** A lasting change between two revisions. A ratio above 1 is worse; a rise from 0 is Number.MAX_VALUE. */
interface Step {
  case: number;
  metric: string;
  before: number;
  after: number;
  ratio: number;
  accepted: string | null;
  command: string;
}

interface Outcomes {
  name: string;
  revisions: number[];
  counts: Record<string, number[]>;
}

/** From data.js. Revisions are oldest first. */
declare const HISTORY: {
  revisions: Revision[];
  cases: Case[];
  steps: Step[];
  outcomes: Outcomes[];
  units: Record<string, Unit>; // of each metric
};

interface Series {
  name: string;
  kind: "metric" | "kernel";
  unit: Unit;
  values: Values;
  low?: Values;
  high?: Values;
}

/** A change of flags, inputs or toolchain. */
interface Mark {
  revision: number;
  text: string;
}

/** What cases/N.js passes to showCase. */
interface CaseData {
  index: number;
  revisions: number[];
  series: Series[];
  marks: Mark[];
}

interface Line {
  /** Shown beside the value, where a plot has several lines. */
  label: string;
  /** The name of a colour in site.css. */
  colour: string;
  values: Values;
  low?: Values;
  high?: Values;
}

interface PlotContent {
  title: string;
  unit: Unit;
  lines: Line[];
  steps: Step[];
  marks: Mark[];
}

declare class Dygraph {
  static defaultInteractionModel: Record<string, unknown>;
  constructor(container: HTMLElement, rows: unknown[][], options: object);
  clearSelection(): void;
  destroy(): void;
  setSelection(row: number): void;
  toDomXCoord(x: number): number;
  updateOptions(options: object): void;
}
