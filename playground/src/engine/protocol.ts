// The messages between the page and a worker. `engine/src/` has the other side.

/** The names of the input and of a setting in reports. */
export const INPUT = "input";
export const SETTINGS = "--set";

export interface Subject {
  name: string;
  puzzle: string;
  settings: string[];
  input: string;
  /** Counted from 1. */
  case: number;
  /** The limit, in bytes. */
  memory: number;
}

/** Lines and columns count from 1, and columns count code points. */
export interface Place {
  file: string;
  start: [line: number, column: number];
  end: [line: number, column: number];
}

export interface Label {
  place: Place;
  text: string;
}

export interface Report {
  code: string;
  isError: boolean;
  message: string;
  hint: string | null;
  labels: Label[];
}

export interface Solution {
  reports: Report[];
  slowLines: SlowLine[];
}

export interface SlowLine {
  number: number;
  text: string;
  milliseconds: number;
  /** From 0 to 1. */
  share: number;
  runs: number | null;
}

export interface Test {
  name: string;
  input: string | null;
  settings: string[];
}

export interface Swatch {
  symbol: string;
  meaning: string;
  colours: [fill: string, ink: string];
  /** North, east, south and west. */
  sides: boolean[];
}

export interface Canvas {
  rows: Swatch[][];
  rowsPerLevel: number;
  isHex: boolean;
  brushes: Swatch[];
}

export type Cell = [row: number, column: number];
export type Outlook = "unknown" | "winnable" | "won" | "lost";

export interface View {
  /** A page, as for `show`. */
  picture: string;
  title: string | null;
  instructions: string | null;
  showsDetails: boolean;
  hasAction: boolean;
  moves: number;
  cost: string;
  variables: string[];
  walker: [number: number, of: number];
  hasOtherStarts: boolean;
  outlook: Outlook;
  message: string[];
  blockedBy: Place | null;
  choices: string[];
  page: [number: number, of: number];
  played: string;
}

/** Each request's parameters, and its value. */
export interface Requests {
  language: [{ message: string }, string | null];
  solve: [Subject, Solution];
  /** Also counts how often each slow line runs. */
  solveCounting: [Subject, Solution];
  show: [Subject, string];
  explain: [Subject, string];
  /** A page, as for `show`. */
  audit: [Subject, string];
  cases: [Subject, string[]];
  tests: [Subject, Test[]];
  test: [{ subject: Subject; index: number }, Report[]];
  generate: [{ subject: Subject; seed: number; size: number | null; max: boolean }, string];
  canvas: [Subject, Canvas];
  paint: [{ subject: Subject; brush: number; cells: Cell[] }, string];
  play: [{ subject: Subject; window: [rows: number, columns: number] }, View];
  press: [{ key: string; window: [rows: number, columns: number] }, View];
  lookAhead: [object, Outlook];
}

/** While a request is being answered: the memory that it has taken, or more lines of its answers. */
export type News = { memory: number } | { answers: string };

/** The end of a request. `memory` is all that the worker holds. */
export type Reply = ({ memory: number } & ({ value: unknown } | { reports: Report[] })) | { crash: Report };

export type ToWorker = { module: WebAssembly.Module } | { request: object };
export type FromWorker = { news: News } | { reply: Reply };
