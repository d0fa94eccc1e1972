// The level editor. The engine writes each stroke and each change to the pack into the input's text.

import { Failure } from "../engine/client";
import type { Canvas, Cell, Pack, Subject, Swatch } from "../engine/protocol";
import { button, el, fill } from "../ui/dom";
import { reportCards } from "../ui/reports";
import type { Job } from "../ui/runner";
import { isSameCase } from "../work";
import { type LevelChange, LevelTools } from "./level-tools";
import { PaintGrid, paintSwatch } from "./paint-grid";
import type { Frame, Panel } from "./panel";
import { Verdict } from "./verdict";

const HELP = "Drag to paint, or use the arrow keys and Space. Two fingers scroll.";

/** Gives the new input, its levels if those have changed, the level to go to, and what the user did if that replaces much. */
type Change = (
  job: Job,
  subject: Subject,
  canvas: Canvas,
) => Promise<{ input: string; pack?: Pack; goesTo?: number; cause?: string }>;

/** A brush's place in the list may change with the board. */
function nameOf(brush: Swatch): string {
  return `${brush.symbol} ${brush.meaning}`;
}

export class PaintPanel implements Panel {
  readonly verb = "Painting";
  readonly scope = "Level";
  private readonly brushes = el("div", { class: "brushes", role: "radiogroup", "aria-label": "Brush" });
  private readonly grid = new PaintGrid(
    () => this.brush,
    (cells) => this.paint(() => cells),
  );
  private readonly tools: LevelTools;
  private readonly verdict: Verdict;
  /** Why the last change could not be made. */
  private readonly refusal = el("div", { role: "alert" });
  readonly element: HTMLElement;
  private shown?: { subject: Subject; canvas: Canvas };
  private brush?: Swatch;
  /** Each stays until it is in the input, so that a job that is replaced loses none. */
  private changes: Change[] = [];
  private job?: Job;

  constructor(
    private readonly frame: Frame,
    private readonly input: { set: (text: string, cause?: string) => void; undo: () => void },
  ) {
    this.tools = new LevelTools(frame.cases, (change) => this.edit(change));
    this.verdict = new Verdict(frame.scout);
    const everyCell = ({ rows }: Canvas): Cell[] =>
      rows.flatMap((cells, row) => cells.map((_, col): Cell => [row, col]));
    const actions = el(
      "p",
      { class: "actions" },
      button("Fill", () => this.paint(everyCell, "filling a level")),
      button("Undo", input.undo),
    );
    this.grid.element.addEventListener(
      "keydown",
      ({ key, ctrlKey, metaKey }) => key === "z" && (ctrlKey || metaKey) && input.undo(),
    );
    const [board, help] = [el("div", { class: "easel" }, this.grid.element), el("p", { class: "faint" }, HELP)];
    this.element = el(
      "div",
      { class: "paint" },
      this.verdict.element,
      this.brushes,
      board,
      this.refusal,
      actions,
      this.tools.element,
      help,
    );
  }

  async run(job: Job): Promise<void> {
    this.job = job;
    try {
      for (;;) {
        const subject = this.frame.subject();
        const canvas = await this.show(job, subject);
        if (this.changes.length === 0) return void this.verdict.judge(subject);
        await this.makeChange(job, subject, canvas);
      }
    } catch (error) {
      if (error instanceof Failure) [this.changes, this.shown, this.element.hidden] = [[], undefined, true];
      throw error;
    } finally {
      if (this.job === job) this.job = undefined;
    }
  }

  private async show(job: Job, subject: Subject): Promise<Canvas> {
    if (!this.shown || !isSameCase(subject, this.shown.subject)) {
      this.element.classList.toggle("stale", !this.shown);
      this.shown = { subject, canvas: await job.ask("canvas", subject) };
    }
    this.draw(this.shown.canvas);
    return this.shown.canvas;
  }

  private async makeChange(job: Job, subject: Subject, canvas: Canvas): Promise<void> {
    try {
      const made = await this.changes[0]?.(job, subject, canvas);
      // If the user has typed meanwhile, the change is made again on that text.
      if (!made || subject.input !== this.frame.subject().input) return;
      fill(this.refusal);
      this.input.set(made.input, made.cause);
      this.frame.cases.number = made.goesTo ?? this.frame.cases.number;
      if (made.pack) this.frame.cases.list(made.pack);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      fill(this.refusal, ...reportCards(error.reports, this.frame.links));
    }
    this.changes.shift();
  }

  private paint(cellsOf: (canvas: Canvas) => Cell[], cause?: string): void {
    const name = this.brush && nameOf(this.brush);
    this.add(async (job, subject, canvas) => {
      const brush = canvas.brushes.findIndex((it) => nameOf(it) === name);
      return {
        input: brush < 0 ? subject.input : await job.ask("paint", { subject, brush, cells: cellsOf(canvas) }),
        cause,
      };
    });
  }

  private edit(change: LevelChange): void {
    this.add(async (job, subject, { rows }) => {
      const { edit, ...rest } = change(subject.case, [rows.length, rows[0]?.length ?? 0]);
      const input = await job.ask("edit", { subject, edit });
      // The next change may need to know how many levels there are now.
      const pack = await job.ask("pack", { ...subject, input });
      return { ...rest, input, pack };
    });
  }

  private add(change: Change): void {
    this.changes.push(change);
    if (!this.job) this.frame.refresh();
  }

  private draw(canvas: Canvas): void {
    this.element.hidden = false;
    this.element.classList.remove("stale");
    this.tools.draw(canvas);
    const picked = this.brush && nameOf(this.brush);
    // The legend mostly names the floor first, and painting that changes little.
    const usual = canvas.brushes.find(({ meaning }) => meaning !== canvas.brushes[0]?.meaning) ?? canvas.brushes[0];
    this.brush = canvas.brushes.find((brush) => nameOf(brush) === picked) ?? usual;
    this.grid.draw(canvas);
    // The list is kept if it can be, since one of its buttons may have the focus.
    const signature = JSON.stringify(canvas.brushes);
    if (this.brushes.dataset.signature === signature) return;
    this.brushes.dataset.signature = signature;
    const groups = new Map<string, Swatch[]>();
    for (const brush of canvas.brushes) groups.set(brush.meaning, [...(groups.get(brush.meaning) ?? []), brush]);
    const group = ([meaning, brushes]: [string, Swatch[]]): HTMLElement =>
      el("div", { class: "group" }, el("span", {}, meaning), ...brushes.map((brush) => this.radio(brush)));
    fill(this.brushes, ...[...groups].map(group));
  }

  private radio(brush: Swatch): HTMLElement {
    const radio = el("input", { type: "radio", name: "brush", "aria-label": nameOf(brush).trim() });
    radio.checked = brush === this.brush;
    radio.addEventListener("change", () => (this.brush = brush));
    return el("label", {}, radio, paintSwatch(el("span", { class: "swatch", "aria-hidden": "true" }), brush));
  }
}
