// Picks one of an input's cases, and knows their titles. It is hidden unless there are several.

import type { Pack } from "../engine/protocol";
import { button, el, fill } from "./dom";

export class CasePicker {
  readonly element: HTMLElement;
  /** Counted from 1. */
  number = 1;
  pack: Pack = { titles: [], takesLevels: false, reports: [] };
  private won: number[] = [];
  private readonly noun = el("b");
  private readonly field = el("input", { type: "number", min: "1" });
  private readonly back = button("‹", () => this.turn(-1));
  private readonly on = button("›", () => this.turn(1));
  private readonly title = el("span", { class: "faint" });
  private readonly listeners: (() => void)[] = [];

  constructor(private readonly onPick: () => void) {
    this.field.addEventListener("change", () => this.pick(Math.trunc(this.field.valueAsNumber) || 1));
    this.element = el("div", { class: "cases", hidden: "" }, this.noun, this.back, this.field, this.on, this.title);
    this.call("Case");
  }

  /** One that cannot be read counts too, so that its mistake can be looked at. */
  get count(): number {
    const isCutShort = this.pack.takesLevels && this.pack.reports.some(({ isError }) => isError);
    return this.pack.titles.length + Number(isCutShort);
  }

  /** What the cases are called. Only a game has levels that are won. */
  call(noun: "Case" | "Level", won: number[] = []): void {
    [this.noun.textContent, this.field.ariaLabel, this.won] = [noun, noun, won];
    [this.back.ariaLabel, this.on.ariaLabel] = [`Previous ${noun.toLowerCase()}`, `Next ${noun.toLowerCase()}`];
    this.draw();
  }

  onList(listener: () => void): void {
    this.listeners.push(listener);
  }

  turn(step: number): void {
    this.pick(this.number + step);
  }

  list(pack: Pack): void {
    this.pack = pack;
    // An input that is being typed may have no case just now, which is no reason to lose the place.
    if (this.count > 0) this.pick(this.number);
    this.draw();
    for (const listener of this.listeners) listener();
  }

  pick(wanted: number): void {
    const before = this.number;
    this.number = Math.max(1, Math.min(wanted, this.count));
    this.draw();
    if (this.number !== before) this.onPick();
  }

  private draw(): void {
    const title = this.pack.titles[this.number - 1];
    this.element.hidden = this.count < 2;
    this.field.value = String(this.number);
    fill(this.title, `of ${this.count}`, title && ` (${title})`, this.won.includes(this.number) && " ✓ won");
  }
}
