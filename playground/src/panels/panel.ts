import type { Engine } from "../engine/client";
import type { Report, Subject } from "../engine/protocol";
import type { CasePicker } from "../ui/cases";
import type { Links } from "../ui/reports";
import type { Job } from "../ui/runner";

/** One way to look at a puzzle with its input. */
export interface Panel {
  readonly element: HTMLElement;
  /** Such as "Solving". */
  readonly verb: string;
  /** What it looks at: the whole input case by case, one level of it, or nothing of it. */
  readonly scope: "Case" | "Level" | "File";
  /** Brings the panel up to date. What it throws is shown above it. */
  run(job: Job, subject: Subject): Promise<void>;
  /** Is told that another case is picked. Returns true if the job that is running will see to that. */
  takesCase?(): boolean;
  /** Drops the results that it has kept, so that the next run does its work again. */
  forget?(): void;
  focus?(): void;
}

/** What a panel may ask of the page around it. */
export interface Frame {
  readonly cases: CasePicker;
  /** An engine for work that must not hold up the panel's job. It is stopped when the panel is left. */
  readonly scout: Engine;
  /** As it is now, which may be later than the subject of a job. */
  subject: () => Subject;
  /** Runs the panel again. */
  refresh: () => void;
  /** Shows reports above the panel, in place of those that it has given before. */
  report: (reports: Report[]) => void;
  links?: Links;
}
