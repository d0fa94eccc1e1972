// The answers as they come, and then the picture of one case. Each is worked out once for a puzzle and an input.

import { Failure } from "../engine/client";
import type { Report, Subject } from "../engine/protocol";
import { save } from "../storage/files";
import { button, el, fill } from "../ui/dom";
import { picture } from "../ui/picture";
import { reportCards } from "../ui/reports";
import type { Job } from "../ui/runner";
import { slowLinesTable } from "../ui/slow-lines";
import { isSameRun } from "../work";
import { Answers } from "./answers";
import type { Frame, Panel } from "./panel";

/** A larger picture is drawn only on request, and is not kept once another is shown. */
const MAX_PICTURE_CHARACTERS = 1_000_000;
const MAX_PICTURES_KEPT = 20;

/** A run that has come to its end. */
interface Solved {
  subject: Subject;
  reports: Report[];
  /** By case. */
  pictures: Map<number, string>;
}

export class SolvePanel implements Panel {
  readonly verb = "Solving";
  readonly scope = "Case";
  private readonly answers = new Answers((number) => this.frame.cases.pick(number));
  private readonly drawing = el("div");
  private readonly slowLines = el("div", { class: "slow-lines" });
  readonly element = el(
    "div",
    { class: "solve" },
    el("h2", {}, "Answers"),
    ...this.answers.elements,
    this.slowLines,
    this.drawing,
  );
  private solved?: Solved;
  /** The job that is finding the answers. */
  private solving?: Job;
  /** Whether the next run is to count how often each line runs. */
  private isCountDue = false;

  constructor(private readonly frame: Frame) {}

  async run(job: Job, subject: Subject): Promise<void> {
    this.drawing.classList.add("stale");
    this.answers.mark(subject.case);
    const solved =
      this.solved && isSameRun(subject, this.solved.subject) ? this.solved : await this.solve(job, subject);
    this.frame.report(solved.reports);
    const hasFailed = solved.reports.some((report) => report.isError);
    if (hasFailed && this.answers.isEmpty) fill(this.drawing);
    else await this.draw(job, solved, hasFailed);
  }

  takesCase(): boolean {
    this.answers.mark(this.frame.cases.number);
    return this.solving !== undefined;
  }

  forget(): void {
    this.solved = undefined;
  }

  private async solve(job: Job, subject: Subject): Promise<Solved> {
    const countsRuns = this.isCountDue;
    [this.isCountDue, this.solved, this.solving] = [false, undefined, job];
    this.answers.clear();
    fill(this.slowLines);
    try {
      const { reports, slowLines } = await job.ask("solve", { subject, countsRuns }, (more) => this.answers.add(more));
      this.answers.add([]);
      const counter = !countsRuns && button("Count how often each runs", () => this.countRuns());
      fill(this.slowLines, ...slowLinesTable(slowLines, counter));
      return (this.solved = { subject, reports, pictures: new Map() });
    } catch (error) {
      if (error instanceof Failure) {
        fill(this.drawing);
        this.answers.add([]);
      }
      throw error;
    } finally {
      if (this.solving === job) this.solving = undefined;
    }
  }

  private countRuns(): void {
    [this.isCountDue, this.solved] = [true, undefined];
    this.frame.refresh();
  }

  /** A picture that cannot be drawn is only a warning, and not even that where solving has reported the cause. */
  private async draw(job: Job, { subject, pictures }: Solved, hasFailed: boolean): Promise<void> {
    const { number } = this.frame.cases;
    try {
      const params = { subject: { ...subject, case: number }, answers: this.answers.of(number) };
      const page = pictures.get(number) ?? (await job.ask("show", params));
      if (page.length <= MAX_PICTURE_CHARACTERS && pictures.size < MAX_PICTURES_KEPT) pictures.set(number, page);
      this.showPicture(page);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const reports = error.reports.map((report) => ({ ...report, isError: false }));
      fill(this.drawing, ...reportCards(hasFailed ? [] : reports, this.frame.links));
    }
    this.drawing.classList.remove("stale");
  }

  private showPicture(page: string): void {
    const draw = (): unknown => fill(this.drawing, picture(page, "evidence"), el("p", {}, saver));
    const saver = button("Save the picture", () => save("picture.html", page, "text/html"));
    if (page.length <= MAX_PICTURE_CHARACTERS) return void draw();
    fill(
      this.drawing,
      el("p", {}, "The picture is large, and may make the page slow. ", button("Draw it", draw), " ", saver),
    );
  }
}
