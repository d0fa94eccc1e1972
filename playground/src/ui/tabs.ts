// A row of tabs, which the arrow keys go through.

import { button } from "./dom";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export class Tabs<Name extends string> {
  private readonly buttons: HTMLButtonElement[];

  /** `onPick` learns whether the tab was pressed, and not just passed with an arrow key. */
  constructor(
    list: HTMLElement,
    private readonly names: Name[],
    public current: Name,
    private readonly onPick: (wasPressed: boolean) => void,
  ) {
    this.buttons = names.map((name) => button(name, () => this.pick(name, true), { role: "tab", id: `tab-${name}` }));
    list.append(...this.buttons);
    list.addEventListener("keydown", ({ key }) => {
      const step = STEPS[key];
      if (!step) return;
      const next = (names.indexOf(this.current) + step + names.length) % names.length;
      this.pick(names[next] ?? this.current, false);
      this.buttons[next]?.focus();
    });
    this.mark();
  }

  pick(name: Name, wasPressed: boolean): void {
    this.current = name;
    this.mark();
    this.onPick(wasPressed);
  }

  private mark(): void {
    this.buttons.forEach((tab, index) => {
      tab.ariaSelected = String(this.names[index] === this.current);
      tab.tabIndex = this.names[index] === this.current ? 0 : -1;
    });
  }
}
