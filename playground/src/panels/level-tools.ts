// The controls that change a level as a whole: its size, its title, and its place in the pack.

import type { Canvas, Edit } from "../engine/protocol";
import type { CasePicker } from "../ui/cases";
import { button, el } from "../ui/dom";

/** A change, worked out from the level's number and its sides as they are when its turn comes, and the number to go to after it. */
export type LevelChange = (
  number: number,
  sides: [rows: number, columns: number],
) => { edit: Edit; goesTo?: number; cause?: string };

export class LevelTools {
  readonly element: HTMLElement;
  private readonly rows = el("input", { type: "number", min: "1", required: "" });
  private readonly columns = el("input", { type: "number", min: "1", required: "" });
  private readonly title = el("input", { maxlength: "60", placeholder: "none", autocomplete: "off" });
  private readonly ofPack: HTMLElement;
  private readonly earlier: HTMLButtonElement;
  private readonly later: HTMLButtonElement;
  private readonly deleter: HTMLButtonElement;

  constructor(
    private readonly cases: CasePicker,
    change: (change: LevelChange) => void,
  ) {
    for (const [axis, field] of [this.rows, this.columns].entries()) {
      field.addEventListener("change", () => {
        const side = Math.min(field.valueAsNumber, 2 ** 20);
        if (!field.reportValidity()) return;
        change((_, [rows, columns]) => ({
          edit: { resize: axis === 0 ? [side, columns] : [rows, side] },
          cause: side < (axis === 0 ? rows : columns) ? "making a level smaller" : undefined,
        }));
      });
    }
    this.title.addEventListener("change", () => {
      const edit = { rename: this.title.value };
      change(() => ({ edit }));
    });
    const add = (label: string, edit: Edit): HTMLButtonElement =>
      button(label, () => change((number) => ({ edit, goesTo: number + 1 })));
    const mover = (label: string, step: number): HTMLButtonElement =>
      button(label, () =>
        change((number) => {
          const goesTo = Math.max(1, Math.min(number + step, cases.count));
          return { edit: { moveTo: goesTo }, goesTo };
        }),
      );
    [this.earlier, this.later] = [mover("Move earlier", -1), mover("Move later", 1)];
    this.deleter = button("Delete level", () =>
      change((number) => ({
        edit: "delete",
        goesTo: Math.max(1, Math.min(number, cases.count - 1)),
        cause: "deleting a level",
      })),
    );
    const title = el("label", { class: "title" }, "Title", this.title);
    this.ofPack = el(
      "div",
      { class: "tools" },
      title,
      add("New level", "add"),
      add("Copy level", "copy"),
      this.earlier,
      this.later,
      this.deleter,
    );
    const sizes = el(
      "div",
      { class: "tools" },
      el("label", {}, "Rows", this.rows),
      el("label", {}, "Columns", this.columns),
    );
    this.element = el("div", { class: "level-tools" }, sizes, this.ofPack);
    cases.onList(() => this.drawPack());
  }

  draw({ rows }: Canvas): void {
    this.show(this.rows, String(rows.length));
    this.show(this.columns, String(rows[0]?.length ?? 0));
    this.drawPack();
  }

  private drawPack(): void {
    const { number, count, pack } = this.cases;
    this.ofPack.hidden = !pack.takesLevels;
    this.show(this.title, pack.titles[number - 1] ?? "");
    [this.earlier.disabled, this.later.disabled, this.deleter.disabled] = [number <= 1, number >= count, count < 2];
  }

  /** What the user is typing stays. */
  private show(field: HTMLInputElement, value: string): void {
    if (document.activeElement !== field) field.value = value;
  }
}
