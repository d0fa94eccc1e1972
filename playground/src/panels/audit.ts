import type { Subject } from "../engine/protocol";
import { el, fill } from "../ui/dom";
import { picture } from "../ui/picture";
import type { Job } from "../ui/runner";
import { isSameCase } from "../work";
import type { Panel } from "./panel";

/** Whether a level can be won, how hard it is, and what it could do without. */
export class AuditPanel implements Panel {
  readonly verb = "Auditing";
  readonly scope = "Level";
  readonly element = el("div", { class: "audit" });
  /** What the panel shows. */
  private shown?: Subject;

  async run(job: Job, subject: Subject): Promise<void> {
    if (isSameCase(subject, this.shown)) return;
    this.forget();
    fill(this.element, picture(await job.ask("audit", subject), "evidence"));
    this.shown = subject;
  }

  forget(): void {
    this.shown = undefined;
    fill(this.element);
  }
}
