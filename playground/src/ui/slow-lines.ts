// The lines of the puzzle that took the time.

import type { SlowLine } from "../engine/protocol";
import { type Child, el } from "./dom";

/** Nobody waits for a run that is shorter than this, and it has too few samples to go by. */
const LEAST_MILLISECONDS = 100;

/** A table with a heading, followed by `after`, or nothing if the run was quick. */
export function slowLinesTable(lines: SlowLine[], after: Child): Child[] {
  if (lines.reduce((total, line) => total + line.milliseconds, 0) < LEAST_MILLISECONDS) return [];
  const hasRuns = lines.some((line) => line.runs !== null);
  const heading = (text: string): HTMLElement => el("th", { scope: "col" }, text);
  const row = (line: SlowLine): HTMLElement =>
    el(
      "tr",
      {},
      el("td", {}, `${Math.round(100 * line.share)}%`),
      el("td", {}, `${Math.round(line.milliseconds)} ms`),
      hasRuns && el("td", {}, line.runs?.toLocaleString("en") ?? ""),
      el("td", {}, `${line.number}: `, el("code", {}, line.text)),
    );
  const headings = el("tr", {}, heading("Share"), heading("Time"), hasRuns && heading("Runs"), heading("Line"));
  return [el("h2", {}, "Where the time went"), el("table", {}, headings, ...lines.map(row)), el("p", {}, after)];
}
