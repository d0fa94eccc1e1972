import type { Report, Subject } from "../engine/protocol";
import type { Reveal } from "../ui/reports";
import type { Job } from "../ui/runner";

/** One way to look at a puzzle with its input. */
export interface Panel {
  readonly element: HTMLElement;
  /** Such as "Solving". */
  readonly verb: string;
  /** Brings the panel up to date. What it throws is shown above it. */
  run(job: Job, subject: Subject): Promise<void>;
  focus?(): void;
}

/** What a panel may ask of the page around it. */
export interface Frame {
  /** Runs the panel again. */
  refresh: () => void;
  /** Shows reports above the panel, in place of those that are there. */
  report: (reports: Report[]) => void;
  reveal?: Reveal;
}
