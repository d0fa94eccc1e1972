// Paints the input's grid with the legend's symbols. The engine writes each stroke into the input's text.

import { Failure } from "../engine/client";
import type { Canvas, Cell, Subject, Swatch } from "../engine/protocol";
import { button, el, fill } from "../ui/dom";
import type { Job } from "../ui/runner";
import { PaintGrid, paintSwatch } from "./paint-grid";
import type { Frame, Panel } from "./panel";

const HELP = "Drag to paint, or use the arrow keys and Space. To start on a board of another size, generate one.";

/** A brush's place in the list may change with the board. */
function nameOf(brush: Swatch): string {
  return `${brush.symbol} ${brush.meaning}`;
}

export class PaintPanel implements Panel {
  readonly verb = "Painting";
  private readonly brushes = el("div", { class: "brushes", role: "radiogroup", "aria-label": "Brush" });
  private readonly grid = new PaintGrid(
    () => this.brush,
    (cells) => this.paint(cells),
  );
  readonly element: HTMLElement;
  private canvas?: Canvas;
  private brush?: Swatch;
  /** Each stays until it is in the input, so that a job that is replaced loses none. */
  private strokes: { brush: Swatch; cells: Cell[] }[] = [];
  private job?: Job;

  constructor(
    private readonly frame: Frame,
    private readonly input: { set: (text: string) => void; undo: () => void },
  ) {
    const everyCell = (): Cell[] =>
      this.canvas?.rows.flatMap((cells, row) => cells.map((_, col): Cell => [row, col])) ?? [];
    const actions = el(
      "p",
      { class: "actions" },
      button("Fill", () => this.paint(everyCell())),
      button("Undo", input.undo),
    );
    this.grid.element.addEventListener(
      "keydown",
      ({ key, ctrlKey, metaKey }) => key === "z" && (ctrlKey || metaKey) && input.undo(),
    );
    const board = el("div", { class: "easel" }, this.grid.element);
    this.element = el("div", { class: "paint" }, this.brushes, board, actions, el("p", { class: "faint" }, HELP));
  }

  async run(job: Job, subject: Subject): Promise<void> {
    this.job = job;
    try {
      for (;;) {
        this.element.classList.toggle("stale", !this.canvas);
        this.canvas = undefined;
        const canvas = await job.ask("canvas", subject);
        this.draw(canvas);
        const [stroke] = this.strokes;
        if (!stroke) return;
        const brush = canvas.brushes.map(nameOf).indexOf(nameOf(stroke.brush));
        const input = brush < 0 ? subject.input : await job.ask("paint", { subject, brush, cells: stroke.cells });
        this.strokes.shift();
        this.input.set(input);
        subject = { ...subject, input };
      }
    } catch (error) {
      if (error instanceof Failure) [this.strokes, this.element.hidden] = [[], !this.canvas];
      throw error;
    } finally {
      if (this.job === job) this.job = undefined;
    }
  }

  private paint(cells: Cell[]): void {
    if (this.brush) this.strokes.push({ brush: this.brush, cells });
    if (!this.job) this.frame.refresh();
  }

  private draw(canvas: Canvas): void {
    [this.canvas, this.element.hidden] = [canvas, false];
    this.element.classList.remove("stale");
    const picked = this.brush && nameOf(this.brush);
    this.brush = canvas.brushes.find((brush) => nameOf(brush) === picked) ?? canvas.brushes[1] ?? canvas.brushes[0];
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
