import type { Subject } from "../engine/protocol";
import { el, fill } from "../ui/dom";
import { picture } from "../ui/picture";
import type { Job } from "../ui/runner";
import type { Panel } from "./panel";

/** Whether a level can be won, how hard it is, and what it could do without. */
export class AuditPanel implements Panel {
  readonly verb = "Auditing";
  readonly element = el("div", { class: "audit" });

  async run(job: Job, subject: Subject): Promise<void> {
    fill(this.element);
    fill(this.element, picture(await job.ask("audit", subject), "evidence"));
  }
}
