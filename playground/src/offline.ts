// The script of a saved page: the play panel alone.

import { compile, Engine } from "./engine/client";
import { PlayPanel } from "./panels/play";
import { fromBase64, gunzip } from "./storage/bytes";
import type { Contents } from "./storage/page";
import baseStyle from "./style/base.css?inline";
import playStyle from "./style/play.css?inline";
import { CasePicker } from "./ui/cases";
import { byId, el, fill } from "./ui/dom";
import { reportCards, reportsOf } from "./ui/reports";
import { Runner } from "./ui/runner";
import { DEFAULT_MEMORY, subjectOf } from "./work";

const { work, case: first, engine, worker } = JSON.parse(byId("contents").textContent) as Contents;
const code = gunzip(fromBase64(engine)).then(async (module) => compile(await module.arrayBuffer(), fromBase64(worker)));
const runner = new Runner(new Engine(() => code), refresh);
const reports = el("div", { role: "alert" });
const cases = new CasePicker(refresh);
const panel = new PlayPanel({ refresh, report: (found) => fill(reports, ...reportCards(found)) }, cases);

function refresh(): void {
  fill(reports);
  runner
    .run(panel.verb, (job) => panel.run(job, subjectOf(work, cases.number, DEFAULT_MEMORY)))
    .catch((error: unknown) => fill(reports, ...reportCards(reportsOf(error))));
}

document.head.append(el("style", {}, baseStyle, playStyle));
document.body.append(
  el(
    "main",
    { class: "offline" },
    el("header", {}, el("h1", {}, work.name), cases.element, runner.element),
    reports,
    panel.element,
    el("details", {}, el("summary", {}, "The rules, for gridwright"), el("pre", { tabindex: "0" }, work.puzzle)),
  ),
);
cases.number = first;
refresh();
panel.focus();
// What keeps the cases from being listed also fails the game, which says so.
new Engine(() => code).ask("cases", subjectOf(work, first, DEFAULT_MEMORY)).then(
  (names) => cases.list(names),
  () => undefined,
);
