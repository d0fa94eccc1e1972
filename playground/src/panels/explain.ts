import type { Subject } from "../engine/protocol";
import { el, fill } from "../ui/dom";
import type { Job } from "../ui/runner";
import { isSameCase } from "../work";
import type { Panel } from "./panel";

/** The compiled rules, and the plan of each search. */
export class ExplainPanel implements Panel {
  readonly verb = "Explaining";
  readonly scope = "Case";
  readonly element = el("pre", { class: "explanation" });
  /** What the panel shows. */
  private shown?: Subject;

  async run(job: Job, subject: Subject): Promise<void> {
    if (isSameCase(subject, this.shown)) return;
    this.forget();
    fill(this.element, await job.ask("explain", subject));
    this.shown = subject;
  }

  forget(): void {
    this.shown = undefined;
    fill(this.element);
  }
}
