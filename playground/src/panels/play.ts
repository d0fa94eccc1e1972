// A game by the puzzle's own rules. The keys so far are kept here, so that it outlives a worker that is stopped.

import type { Place, Subject, View } from "../engine/protocol";
import type { CasePicker } from "../ui/cases";
import { button, el, fill, plural, prose } from "../ui/dom";
import { picture } from "../ui/picture";
import type { Job } from "../ui/runner";
import type { Frame, Panel } from "./panel";
import { arrowPad, keyButton, listenForKeys, listenForSwipes } from "./play-controls";

/** A board that would have smaller cells is shown as a window around the walker. In pixels. */
const MIN_CELL_SIZE = 12;
/** The board's usual share of the screen's height. */
const HEIGHT_SHARE = 0.45;

export class PlayPanel implements Panel {
  readonly verb = "Thinking";
  readonly element = el("div", { class: "play" });
  private readonly board = el("div", {
    class: "field",
    tabindex: "0",
    role: "application",
    "aria-label": "The board. Move with the arrow keys, or swipe.",
  });
  private readonly score = el("p", { class: "score" });
  private readonly outcome = el("div", { class: "outcome" });
  private readonly message = el("div", { class: "message", role: "status" });
  private readonly choices = el("div", { class: "choices" });
  private readonly switcher = keyButton("Other walker", "c", () => this.press("next"));
  private readonly actor = keyButton("Act", "x", () => this.press("action"));
  private readonly revealer = keyButton("Details", "i", () => this.press("details"));
  private readonly heading = el("div", { class: "heading" });
  private readonly played = el("p", { class: "played faint" });

  private subject?: Subject;
  /** That of the engine which has the game. */
  private generation?: number;
  private pressed: string[] = [];
  private waiting: string[] = [];
  private job?: Job;
  private isHinting = false;
  private view?: View;

  constructor(
    private readonly frame: Frame,
    private readonly cases: CasePicker,
    private readonly markRule?: (place: Place | null) => void,
  ) {
    const press = (key: string): void => this.press(key);
    listenForKeys(this.element, press);
    listenForSwipes(this.board, press);
    const actions = el(
      "div",
      { class: "actions" },
      this.actor,
      keyButton("Undo", "u", () => press("undo")),
      keyButton("Restart", "r", () => press("restart")),
      keyButton("Hint", "h", () => press("hint")),
      this.switcher,
      this.revealer,
    );
    const standing = el("div", { class: "standing", role: "status" }, this.score, this.outcome);
    fill(
      this.element,
      this.heading,
      standing,
      this.board,
      el("div", { class: "controls" }, arrowPad(press), actions),
      this.message,
      this.choices,
      this.played,
    );
  }

  focus(): void {
    this.board.focus({ preventScroll: true });
  }

  async run(job: Job, subject: Subject): Promise<void> {
    const isNew = (["puzzle", "input", "case"] as const).some((part) => subject[part] !== this.subject?.[part]);
    if (isNew || String(subject.settings) !== String(this.subject?.settings)) {
      [this.pressed, this.generation, this.view] = [this.view?.showsDetails ? ["details"] : [], undefined, undefined];
      this.element.classList.add("stale");
    }
    [this.subject, this.job, this.isHinting, this.element.hidden] = [subject, job, false, false];
    try {
      await this.catchUp(job, subject);
    } catch (error) {
      // A key that led to a fault or to a stop would do so again.
      if (this.job === job) [this.waiting, this.element.hidden] = [[], !this.view];
      throw error;
    } finally {
      if (this.job === job) this.job = undefined;
    }
  }

  private press(key: string): void {
    if (key.endsWith("level")) return this.cases.turn(key === "next level" ? 1 : -1);
    if (key === "action" && this.view?.outlook === "won" && this.cases.hasNext) return this.goOn();
    this.waiting.push(key);
    // A player who moves on no longer waits for the hint.
    if (!this.job || (this.isHinting && key !== "hint")) this.frame.refresh();
  }

  private async catchUp(job: Job, subject: Subject): Promise<void> {
    const cells = (pixels: number): number => Math.max(9, Math.floor(pixels / MIN_CELL_SIZE));
    const window: [number, number] = [cells(innerHeight * HEIGHT_SHARE), cells(this.element.clientWidth)];
    do {
      if (this.generation !== job.generation()) {
        const generation = job.generation();
        this.generation = undefined;
        let view = await job.ask("play", { subject, window });
        for (const key of this.pressed) view = await job.ask("press", { key, window });
        this.generation = generation;
        this.draw(view);
      }
      const key = this.waiting.shift();
      if (key) {
        this.isHinting = key === "hint";
        const [before, view] = [this.view, await job.ask("press", { key, window })];
        this.isHinting = false;
        // A hint takes long to repeat, and matters to later keys only if it turns to another walker or page.
        const picks = (it?: View): string => JSON.stringify([it?.walker, it?.choices]);
        if (key !== "hint" || picks(view) !== picks(before)) this.pressed.push(key);
        this.draw(view);
      }
      if (this.waiting.length === 0 && this.view)
        this.drawOutcome({ ...this.view, outlook: await job.ask("lookAhead", {}) });
    } while (this.waiting.length > 0);
  }

  private draw(view: View): void {
    const { title, instructions, showsDetails, moves, cost, variables, walker, page, choices, played } = view;
    const hadFocus = this.element.contains(document.activeElement);
    this.element.classList.remove("stale");
    fill(this.heading, title && el("h2", {}, title), instructions && el("p", {}, instructions));
    this.heading.hidden = !title && !instructions;
    this.actor.hidden = !view.hasAction;
    this.revealer.setAttribute("aria-pressed", String(showsDetails));
    fill(this.board, picture(view.picture, "game"));
    const facts = [plural(moves, "move"), `cost ${cost}`, ...(walker[1] > 1 ? [`walker ${walker.join(" of ")}`] : [])];
    fill(this.score, ...[...facts, ...(showsDetails ? variables : [])].map((fact) => el("span", {}, fact)));
    const hasMoved = moves > (this.view?.moves ?? 0);
    const line = (text: string): HTMLElement =>
      hasMoved ? el("p", { class: "faint" }, "Rule: ", el("code", {}, text)) : el("p", {}, ...prose(text));
    fill(this.message, ...view.message.map(line));
    this.view = view;
    const numbered = choices.map((choice, index) =>
      keyButton(choice, `${index + 1}`, () => this.press(`${index + 1}`)),
    );
    const more = page[1] > 1 && keyButton(`More moves (${page.join(" of ")})`, "0", () => this.press("more"));
    fill(this.choices, ...numbered, more);
    this.switcher.hidden = walker[1] < 2 && !view.hasOtherStarts;
    this.switcher.firstChild?.lastChild?.replaceWith(walker[1] < 2 ? "Other start" : "Other walker");
    fill(this.played, played && `Moves: ${played}`);
    this.drawOutcome(view);
    this.markRule?.(view.blockedBy);
    // The button that was pressed may be gone.
    if (hadFocus && !this.element.contains(document.activeElement)) this.focus();
  }

  private drawOutcome({ outlook, moves }: View): void {
    if (this.outcome.dataset.outlook === `${outlook} ${moves}`) return;
    this.outcome.dataset.outlook = `${outlook} ${moves}`;
    const next = this.cases.hasNext && button("Next level", () => this.goOn(), { class: "primary" });
    const onward = next || (this.cases.number > 1 && "That was the last level. Well played!");
    const lost = moves > 0 ? "can no longer be reached: undo, or restart" : "cannot be reached from this start";
    fill(
      this.outcome,
      outlook === "won" && el("p", { class: "report good" }, el("strong", {}, "✓ The goal is reached!"), " ", onward),
      outlook === "lost" && el("p", { class: "report warning" }, el("strong", {}, `▲ The goal ${lost}.`)),
    );
  }

  private goOn(): void {
    this.focus();
    this.cases.turn(1);
  }
}
