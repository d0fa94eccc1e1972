// The answers of a run, case by case, as they come.

import type { Answer } from "../engine/protocol";
import { save } from "../storage/files";
import { button, el, fill } from "../ui/dom";

/** Laying out more than this would hold up the page. */
const MAX_CHARACTERS = 50_000;
const MAX_CASES = 2000;

export class Answers {
  private readonly log = el("pre", { class: "answers", tabindex: "0", role: "log", "aria-label": "Answers" });
  private readonly rest = el("p");
  readonly elements = [this.log, this.rest];
  /** By case: what each query has printed. */
  private texts: string[][] = [];
  private rows: HTMLElement[] = [];
  private characters = 0;
  private marked = 1;

  /** The numbers of the cases are no part of the text, so they are not copied with it. */
  constructor(onPick: (number: number) => void) {
    this.log.addEventListener("click", ({ target }) => {
      const index = this.rows.indexOf(target as HTMLElement);
      if (index >= 0 && getSelection()?.isCollapsed) onPick(index + 1);
    });
  }

  get isEmpty(): boolean {
    return this.texts.length === 0;
  }

  of(number: number): string[] {
    return this.texts[number - 1] ?? [];
  }

  /** The old answers fade, until the first new ones take their place. */
  clear(): void {
    [this.texts, this.rows, this.characters] = [[], [], 0];
    this.log.classList.add("stale");
    fill(this.rest);
  }

  add(answers: Answer[]): void {
    if (this.log.classList.contains("stale")) fill(this.log).classList.remove("stale");
    for (const [number, text] of answers) {
      (this.texts[number - 1] ??= []).push(text);
      const shown = number <= MAX_CASES ? text.slice(0, Math.max(0, MAX_CHARACTERS - this.characters)) : "";
      this.characters += text.length;
      if (shown) this.row(number).append(shown);
      if (shown !== text && !this.rest.hasChildNodes()) this.offerSaving();
    }
    this.log.classList.toggle("numbered", this.texts.length > 1);
  }

  mark(number: number): void {
    this.rows[this.marked - 1]?.removeAttribute("aria-current");
    const row = this.rows[(this.marked = number) - 1];
    row?.setAttribute("aria-current", "true");
    const { scrollTop, clientHeight } = this.log;
    if (row && (row.offsetTop < scrollTop || row.offsetTop + 20 > scrollTop + clientHeight))
      this.log.scrollTop = row.offsetTop - 10;
  }

  private row(number: number): HTMLElement {
    const attributes = { "data-case": String(number), ...(number === this.marked && { "aria-current": "true" }) };
    return (this.rows[number - 1] ??= this.log.appendChild(el("span", attributes)));
  }

  private offerSaving(): void {
    const saveAll = button("Save them all", () => save("answers.txt", this.texts.flat().join(""), "text/plain"));
    fill(this.rest, "These are only the first answers. ", saveAll);
  }
}
