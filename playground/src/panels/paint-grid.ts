// The cells that are painted on, with a pointer or with the keys.

import type { Canvas, Cell, Swatch } from "../engine/protocol";
import { el, fill } from "../ui/dom";

const ARROWS: Record<string, Cell> = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function paintSwatch<T extends HTMLElement>(element: T, { symbol, colours, sides }: Swatch): T {
  element.textContent = symbol;
  [element.style.background, element.style.color] = colours;
  element.style.borderWidth = sides.map((isThere) => (isThere ? "3px" : "0")).join(" ");
  return element;
}

export class PaintGrid {
  readonly element = el("div", {
    class: "grid",
    tabindex: "0",
    role: "grid",
    "aria-label": "The board. Arrow keys move, and Space paints.",
  });
  private cells: HTMLElement[][] = [];
  private cursor: Cell = [0, 0];
  /** The cells that the pointer has been on since it went down. */
  private stroke?: Cell[];

  constructor(
    private readonly brush: () => Swatch | undefined,
    private readonly onStroke: (cells: Cell[]) => void,
  ) {
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    this.element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.element.setPointerCapture(event.pointerId);
      this.stroke = [];
      this.extend(event);
    });
    this.element.addEventListener("pointermove", (event) => this.extend(event));
    this.element.addEventListener("lostpointercapture", () => {
      const cells = this.stroke ?? [];
      this.stroke = undefined;
      if (cells.length > 0) onStroke(cells);
    });
  }

  draw({ rows, rowsPerLevel, isHex }: Canvas): void {
    const cell = (swatch: Swatch, row: number, column: number): HTMLElement => {
      const label = `${swatch.symbol} ${swatch.meaning}`;
      return paintSwatch(
        el("div", { role: "gridcell", id: `cell-${row}-${column}`, title: label, "aria-label": label }),
        swatch,
      );
    };
    this.cells = rows.map((swatches, row) => swatches.map((swatch, column) => cell(swatch, row, column)));
    const lines = this.cells.map((cells, row) => {
      const line = el("div", { role: "row", class: row > 0 && row % rowsPerLevel === 0 ? "level" : "" }, ...cells);
      line.style.setProperty("--indent", String(isHex ? row / 2 : 0));
      return line;
    });
    this.element.style.setProperty("--columns", String((rows[0]?.length ?? 1) + (isHex ? rows.length / 2 : 0)));
    fill(this.element, ...lines);
    this.moveTo(this.cursor);
    this.stroke?.forEach((it) => this.preview(it));
  }

  private onKey(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    if (!arrow && event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    if (arrow)
      this.moveTo([this.cursor[0] + arrow[0], this.cursor[1] + arrow[1]])?.scrollIntoView({ block: "nearest" });
    if (!arrow || event.shiftKey) this.onStroke([this.cursor]);
  }

  /** A quick pointer skips cells, so the stroke goes on in a straight line. */
  private extend({ clientX, clientY }: PointerEvent): void {
    const found = this.stroke && /^cell-(\d+)-(\d+)$/.exec(document.elementFromPoint(clientX, clientY)?.id ?? "");
    if (!this.stroke || !found) return;
    const to: Cell = [Number(found[1]), Number(found[2])];
    const from = this.stroke.at(-1) ?? to;
    const steps = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]), Number(this.stroke.length === 0));
    for (let step = 1; step <= steps; step++) {
      const along = (axis: 0 | 1): number => Math.round(from[axis] + ((to[axis] - from[axis]) * step) / steps);
      this.stroke.push([along(0), along(1)]);
      this.preview([along(0), along(1)]);
    }
    this.moveTo(to);
  }

  private preview([row, column]: Cell): void {
    const [cell, brush] = [this.cells[row]?.[column], this.brush()];
    if (cell && brush?.symbol) paintSwatch(cell, brush);
  }

  private moveTo([wantedRow, wantedColumn]: Cell): HTMLElement | undefined {
    this.cells[this.cursor[0]]?.[this.cursor[1]]?.classList.remove("cursor");
    const row = Math.max(0, Math.min(wantedRow, this.cells.length - 1));
    this.cursor = [row, Math.max(0, Math.min(wantedColumn, (this.cells[row]?.length ?? 0) - 1))];
    const cell = this.cells[row]?.[this.cursor[1]];
    cell?.classList.add("cursor");
    this.element.setAttribute("aria-activedescendant", cell?.id ?? "");
    return cell;
  }
}
