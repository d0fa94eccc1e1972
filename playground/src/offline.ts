// The script of a saved page: the play panel alone.

import { compile, Engine } from "./engine/client";
import type { Report, Subject } from "./engine/protocol";
import { PlayPanel } from "./panels/play";
import { fromBase64, gunzip } from "./storage/bytes";
import { currentEntry, noteInEntry } from "./storage/history";
import type { Contents } from "./storage/page";
import { firstToWin } from "./storage/progress";
import baseStyle from "./style/base.css?inline";
import playStyle from "./style/play.css?inline";
import { Survey } from "./survey";
import { CasePicker } from "./ui/cases";
import { byId, el, fill } from "./ui/dom";
import { distinct, reportCards, reportsOf } from "./ui/reports";
import { Runner } from "./ui/runner";
import { DEFAULT_MEMORY, subjectOf } from "./work";

const { work, engine, worker } = JSON.parse(byId("contents").textContent) as Contents;
const code = gunzip(fromBase64(engine)).then(async (module) => compile(await module.arrayBuffer(), fromBase64(worker)));
const [scout, reports] = [new Engine(() => code), el("div", { role: "alert" })];
const runner = new Runner(new Engine(() => code), refresh, () => scout.stop());
const cases = new CasePicker(refresh);
const survey = new Survey(new Engine(() => code), cases, () => report([]));
const panel = new PlayPanel({ cases, scout, subject, refresh, report });

function subject(): Subject {
  return subjectOf(work, cases.number, DEFAULT_MEMORY);
}

/** A player is told of a mistake that cuts the pack short, but not of the warnings that are for its designer. */
function report(own: Report[]): void {
  const errors = survey.reportsOn(subject()).filter(({ isError }) => isError);
  fill(reports, ...reportCards(distinct([...own, ...errors])));
}

function refresh(): void {
  if (currentEntry().case !== cases.number) noteInEntry({ case: cases.number });
  report([]);
  runner.run(panel.verb, (job) => panel.run(job, subject())).catch((error: unknown) => report(reportsOf(error)));
}

document.head.append(el("style", {}, baseStyle, playStyle));
document.body.append(
  el(
    "main",
    { class: "offline" },
    el(
      "div",
      { class: "screen" },
      el("header", {}, el("h1", {}, work.name), cases.element, runner.element),
      reports,
      panel.element,
    ),
    el("details", {}, el("summary", {}, "The rules, for gridwright"), el("pre", { tabindex: "0" }, work.puzzle)),
  ),
);
cases.number = currentEntry().case ?? firstToWin(subject());
refresh();
panel.focus();
void survey.update(subject(), false);
