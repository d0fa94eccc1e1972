// The file's own tests, one after another.

import { Failure } from "../engine/client";
import type { Report, Subject } from "../engine/protocol";
import { el, fill } from "../ui/dom";
import { reportCards } from "../ui/reports";
import type { Job } from "../ui/runner";
import type { Frame, Panel } from "./panel";

const NO_TESTS = 'The file has no tests. Add one, as in test "small" { input "…"; output "…" }.';

export class TestsPanel implements Panel {
  readonly verb = "Testing";
  readonly scope = "File";
  readonly element = el("div", { class: "tests" });

  constructor(private readonly frame: Frame) {}

  async run(job: Job, whole: Subject): Promise<void> {
    // A test brings its own input and settings.
    const subject = { ...whole, input: "", settings: [] };
    fill(this.element);
    const tests = await job.ask("tests", subject);
    const summary = el("h2", { "aria-live": "polite" }, tests.length > 0 ? "Tests" : NO_TESTS);
    const items = tests.map(({ name }) => el("li", {}, el("span", { class: "verdict faint" }, "○ not run"), name));
    fill(this.element, summary, el("ul", {}, ...items));
    let failed = 0;
    for (const [index, item] of items.entries()) {
      const reports = await job.ask("test", { subject, index }).catch(crashReports);
      const [kind, verdict] = reports.length > 0 ? ["error", "✕ failed"] : ["good", "✓ passed"];
      item.firstChild?.replaceWith(el("strong", { class: `verdict ${kind}` }, verdict));
      item.append(...reportCards(reports, this.frame.links));
      failed += Number(reports.length > 0);
    }
    if (tests.length > 0) summary.textContent = `${tests.length - failed} passed, ${failed} failed`;
  }
}

function crashReports(error: unknown): Report[] {
  if (error instanceof Failure) return error.reports;
  throw error;
}
