// Picks one of an input's cases. It is hidden unless there are several.

import { button, el, fill } from "./dom";

export class CasePicker {
  readonly element: HTMLElement;
  /** Counted from 1. */
  number = 1;
  private names: string[] = [];
  private readonly field = el("input", { type: "number", min: "1", "aria-label": "Case" });
  private readonly title = el("span", { class: "faint" });

  constructor(private readonly onPick: () => void) {
    this.field.addEventListener("change", () => this.pick(Math.trunc(this.field.valueAsNumber) || 1));
    this.element = el(
      "div",
      { class: "cases", hidden: "" },
      "Case",
      button("‹", () => this.turn(-1), { "aria-label": "Previous case" }),
      this.field,
      button("›", () => this.turn(1), { "aria-label": "Next case" }),
      this.title,
    );
  }

  get hasNext(): boolean {
    return this.number < this.names.length;
  }

  turn(step: number): void {
    this.pick(this.number + step);
  }

  list(names: string[]): void {
    this.names = names;
    // An input that is being typed may have no case just now, which is no reason to lose the place.
    if (names.length > 0) this.pick(this.number);
    this.element.hidden = names.length < 2;
  }

  private pick(wanted: number): void {
    const before = this.number;
    this.number = Math.max(1, Math.min(wanted, this.names.length));
    this.field.value = String(this.number);
    fill(this.title, `of ${this.names.length}`, this.names[this.number - 1]?.replace(/^case \d+/, ""));
    if (this.number !== before) this.onPick();
  }
}
