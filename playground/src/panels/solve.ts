// The answers as they come, and then the picture of one case.

import { Failure } from "../engine/client";
import type { Subject } from "../engine/protocol";
import { save } from "../storage/files";
import { button, el, fill } from "../ui/dom";
import { picture } from "../ui/picture";
import { reportCards } from "../ui/reports";
import type { Job } from "../ui/runner";
import { slowLinesTable } from "../ui/slow-lines";
import type { Frame, Panel } from "./panel";

/** Laying out more than this would hold up the page. */
const MAX_ANSWER_CHARACTERS = 50_000;
const MAX_PICTURE_CHARACTERS = 1_000_000;

export class SolvePanel implements Panel {
  readonly verb = "Solving";
  private readonly answers = el("pre", { class: "answers", tabindex: "0", role: "log", "aria-label": "Answers" });
  private readonly rest = el("p");
  private readonly drawing = el("div");
  private readonly slowLines = el("div", { class: "slow-lines" });
  readonly element = el(
    "div",
    { class: "solve" },
    el("h2", {}, "Answers"),
    this.answers,
    this.rest,
    this.slowLines,
    this.drawing,
  );
  /** Whether the next run is to count how often each line runs. */
  private isCountDue = false;

  constructor(private readonly frame: Frame) {}

  async run(job: Job, subject: Subject): Promise<void> {
    const request = this.isCountDue ? "solveCounting" : "solve";
    this.isCountDue = false;
    let output = "";
    fill(this.slowLines);
    for (const part of [this.answers, this.drawing]) part.classList.add("stale");
    try {
      const { reports, slowLines } = await job.ask(request, subject, (lines) => this.showAnswers((output += lines)));
      this.frame.report(reports);
      this.showAnswers(output);
      const counter = request === "solve" && button("Count how often each runs", () => this.countRuns());
      fill(this.slowLines, ...slowLinesTable(slowLines, counter));
      const hasFailed = reports.some((report) => report.isError);
      if (hasFailed && !output) fill(this.drawing);
      else await this.draw(job, subject, hasFailed);
    } catch (error) {
      if (error instanceof Failure) {
        fill(this.drawing);
        this.showAnswers(output);
      }
      throw error;
    }
  }

  private countRuns(): void {
    this.isCountDue = true;
    this.frame.refresh();
  }

  /** A picture that cannot be drawn is only a warning, and not even that where solving has reported the cause. */
  private async draw(job: Job, subject: Subject, hasFailed: boolean): Promise<void> {
    try {
      this.showPicture(await job.ask("show", subject));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const reports = error.reports.map((report) => ({ ...report, isError: false }));
      fill(this.drawing, ...reportCards(hasFailed ? [] : reports, this.frame.reveal));
    }
    this.drawing.classList.remove("stale");
  }

  private showAnswers(output: string): void {
    this.answers.classList.remove("stale");
    const shown = output.slice(0, MAX_ANSWER_CHARACTERS);
    if (shown !== this.answers.textContent) this.answers.textContent = shown;
    const saveAll = button("Save them all", () => save("answers.txt", output, "text/plain"));
    fill(this.rest, ...(shown.length < output.length ? ["These are only the first answers. ", saveAll] : []));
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
