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
  /** What each cell shows. */
  private readonly looks = new WeakMap<HTMLElement, string>();
  private cursor: Cell = [0, 0];
  /** The cells that the pointer has been on since it went down. */
  private stroke?: Cell[];
  /** Where each finger or pointer that is down was last. */
  private readonly pointers = new Map<number, [x: number, y: number]>();
  private canvas?: Canvas;

  constructor(
    private readonly brush: () => Swatch | undefined,
    private readonly onStroke: (cells: Cell[]) => void,
  ) {
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    this.element.addEventListener("pointerdown", (event) => this.onDown(event));
    this.element.addEventListener("pointermove", (event) => this.onMove(event));
    this.element.addEventListener("lostpointercapture", ({ pointerId, target }) => {
      // A touch starts out captured by its cell, which then loses it to the grid.
      if (target !== this.element) return;
      const cells = this.stroke ?? [];
      this.pointers.delete(pointerId);
      this.stroke = undefined;
      if (cells.length > 0) onStroke(cells);
    });
    // Otherwise a stroke counts as a fling, and the next tap only stops that.
    this.element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  }

  /** Only the cells that differ from the last canvas are touched, since a large board has thousands. */
  draw(canvas: Canvas): void {
    const { rows, rowsPerLevel, isHex } = (this.canvas = canvas);
    const shape = JSON.stringify([rows.length, rows[0]?.length, rowsPerLevel, isHex]);
    if (shape !== this.element.dataset.shape) {
      this.element.dataset.shape = shape;
      this.cells = rows.map((swatches, row) =>
        swatches.map((_, column) => el("div", { role: "gridcell", id: `cell-${row}-${column}` })),
      );
      const lines = this.cells.map((cells, row) => {
        const line = el("div", { role: "row", class: row > 0 && row % rowsPerLevel === 0 ? "level" : "" }, ...cells);
        line.style.setProperty("--indent", String(isHex ? row / 2 : 0));
        return line;
      });
      this.element.style.setProperty("--columns", String((rows[0]?.length ?? 1) + (isHex ? rows.length / 2 : 0)));
      fill(this.element, ...lines);
    }
    rows.forEach((swatches, row) => swatches.forEach((swatch, column) => this.show([row, column], swatch)));
    this.moveTo(this.cursor);
    this.stroke?.forEach((it) => this.preview(it));
  }

  private show([row, column]: Cell, swatch: Swatch): void {
    const [cell, label] = [this.cells[row]?.[column], `${swatch.symbol} ${swatch.meaning}`];
    const look = `${label} ${swatch.colours.join()} ${swatch.sides.join()}`;
    if (!cell || this.looks.get(cell) === look) return;
    this.looks.set(cell, look);
    [cell.title, cell.ariaLabel] = [label, label];
    paintSwatch(cell, swatch);
  }

  private onDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    this.stroke = this.pointers.size === 1 ? [] : undefined;
    // A second finger means scrolling, so what the first has begun is taken back.
    if (this.stroke) this.extend(event);
    else if (this.canvas) this.draw(this.canvas);
  }

  private onMove(event: PointerEvent): void {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if (this.stroke) return this.extend(event);
    const [left, top] = [
      (before[0] - event.clientX) / this.pointers.size,
      (before[1] - event.clientY) / this.pointers.size,
    ];
    this.element.parentElement?.scrollBy({ left });
    this.element.closest("[role=tabpanel]")?.scrollBy({ top });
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

  private preview(cell: Cell): void {
    const brush = this.brush();
    if (brush?.symbol) this.show(cell, brush);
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
