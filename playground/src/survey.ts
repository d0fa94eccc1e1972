// Finds the tests, the cases and what is wrong with the input, on an engine of its own, so that these do not wait for a long job.

import { type Engine, Failure } from "./engine/client";
import type { Report, Subject, Test } from "./engine/protocol";
import type { CasePicker } from "./ui/cases";
import { isSameCase, isSameRun } from "./work";

export class Survey {
  tests: Test[] = [];
  /** The subjects for which the cases have been listed, and for which one case's promises have been checked. */
  private listed?: Subject;
  private checked?: Subject;
  private ofPack: Report[] = [];
  private ofCase: Report[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly cases: CasePicker,
    private readonly onNews: () => void,
  ) {}

  /** What is known to be wrong with this subject. */
  reportsOn(subject: Subject): Report[] {
    return [
      ...(isSameRun(subject, this.listed) ? this.ofPack : []),
      ...(isSameCase(subject, this.checked) ? this.ofCase : []),
    ];
  }

  forget(): void {
    [this.listed, this.checked, this.tests] = [undefined, undefined, []];
  }

  stop(): void {
    this.engine.stop();
  }

  /** Does only what has not been done for this subject. */
  async update(subject: Subject, checksPromises: boolean): Promise<void> {
    this.engine.stop();
    try {
      if (!isSameRun(subject, this.listed)) {
        this.tests = await this.engine.ask("tests", { ...subject, input: "", settings: [] });
        this.onNews();
        const pack = await this.engine.ask("pack", subject);
        [this.listed, this.ofPack] = [subject, pack.reports];
        this.cases.list(pack);
        this.onNews();
      }
      if (checksPromises && subject.case === this.cases.number && !isSameCase(subject, this.checked)) {
        [this.ofCase, this.checked] = [await this.engine.ask("warnings", subject), subject];
        this.onNews();
      }
    } catch (error) {
      // The panel shows what is wrong, and the lists stay as they were until that is mended.
      if (error instanceof Failure) this.onNews();
    }
  }
}
