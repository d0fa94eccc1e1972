// Makes a level or a whole input. The dialog stays open while it works, so the input cannot change meanwhile.

import { Engine } from "../engine/client";
import { loadEngine } from "../engine/download";
import type { Size } from "../engine/protocol";
import type { Results } from "../results";
import { byId, fill } from "../ui/dom";
import { reportCards, reportsOf } from "../ui/reports";
import { type Job, Runner } from "../ui/runner";
import { showView } from "../ui/views";
import type { Workspace } from "../workspace";

export class GenerateDialog {
  private readonly dialog = byId<HTMLDialogElement>("generate-dialog");
  private readonly seed = byId<HTMLInputElement>("seed");
  private readonly size = byId<HTMLInputElement>("size");
  private readonly largest = byId<HTMLInputElement>("largest");
  private readonly adds = byId<HTMLInputElement>("adds-level");
  private readonly reports = byId("generate-reports");
  private readonly runner = new Runner(new Engine(loadEngine), () => this.start());
  /** What the generator last gave as a whole input. */
  private generated?: string;

  constructor(
    private readonly workspace: Workspace,
    private readonly results: Results,
  ) {
    this.reports.before(this.runner.element);
    byId("generate-form").addEventListener("change", () => this.draw());
    byId("generate-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.start();
    });
    this.dialog.addEventListener("close", () => this.runner.stop());
  }

  /** A level is added to a pack, and to anything that the user has made. */
  show(): void {
    const [{ takesLevels, titles }, { input }] = [this.results.cases.pack, this.workspace.work];
    const mayAdd = takesLevels && titles.length > 0;
    byId("generate-how").hidden = !mayAdd;
    const isAdded = mayAdd && input !== this.generated && (this.workspace.hasOwnInput || titles.length > 1);
    (isAdded ? this.adds : byId<HTMLInputElement>("replaces-input")).checked = true;
    fill(this.reports);
    this.draw();
    this.dialog.showModal();
  }

  private draw(): void {
    this.size.disabled = this.largest.checked;
    byId("size-name").textContent = this.adds.checked ? "Rows and columns" : "Sides of at most";
  }

  private start(): void {
    fill(this.reports);
    this.runner
      .run("Generating", (job) => this.generate(job))
      .catch((error: unknown) => fill(this.reports, ...reportCards(reportsOf(error))));
  }

  private async generate(job: Job): Promise<void> {
    const [isOneLevel, side, now] = [this.adds.checked, this.size.valueAsNumber, this.results.subject()];
    const size: Size = this.largest.checked ? "max" : side ? { atMost: side } : "modest";
    // The settings of a test leave with its input.
    const settings = this.workspace.work.hasTestSettings && !isOneLevel ? [] : now.settings;
    const input = await job.ask("generate", {
      subject: { ...now, input: "", settings },
      seed: this.seed.valueAsNumber,
      size,
      isOneLevel,
    });
    const number = isOneLevel ? this.results.cases.count + 1 : 1;
    if (isOneLevel) {
      const subject = { ...this.results.subject(), case: number - 1 };
      this.workspace.editInput(await job.ask("edit", { subject, edit: { insert: input } }));
    } else this.workspace.replaceInput({ input: (this.generated = input) }, "Generate", true);
    this.seed.stepUp();
    this.dialog.close();
    showView("results");
    this.results.goTo(number);
  }
}
