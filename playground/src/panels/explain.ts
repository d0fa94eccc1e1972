import type { Subject } from "../engine/protocol";
import { el, fill } from "../ui/dom";
import type { Job } from "../ui/runner";
import type { Panel } from "./panel";

/** The compiled rules, and the plan of each search. */
export class ExplainPanel implements Panel {
  readonly verb = "Explaining";
  readonly element = el("pre", { class: "explanation" });

  async run(job: Job, subject: Subject): Promise<void> {
    fill(this.element);
    fill(this.element, await job.ask("explain", subject));
  }
}
