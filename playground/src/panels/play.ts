// A game by the puzzle's own rules. The keys so far are the whole of its state, and they are kept here and in the browser's storage.

import type { Key, Outlook, Params, Place, Subject, View } from "../engine/protocol";
import { gameOf, loadProgress, type Progress, saveProgress } from "../storage/progress";
import { button, el, fill, plural, prose } from "../ui/dom";
import { picture } from "../ui/picture";
import type { Job } from "../ui/runner";
import { isSameCase, isSameRun } from "../work";
import type { Frame, Panel } from "./panel";
import { arrowPad, type Command, keyButton, listenForKeys, listenForSwipes } from "./play-controls";

/** A board that would have smaller cells is shown as a window around the walker. In pixels. */
const MIN_CELL_SIZE = 12;
/** The board's usual share of the screen's height. */
const HEIGHT_SHARE = 0.45;
/** One key too many must not undo a win, so only these work after it. */
const AFTER_WIN: Command[] = ["undo", "restart", "details"];

export class PlayPanel implements Panel {
  readonly verb = "Thinking";
  readonly scope = "Level";
  readonly element = el("div", { class: "play" });
  private readonly board = el("div", {
    class: "field",
    tabindex: "0",
    role: "application",
    "aria-label": "The board. Move with the arrow keys, swipe, or point at a cell.",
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

  /** The level, with the keys that have led to the view. */
  private game?: Params<"play">;
  private view?: View;
  /** The name under which the progress is stored. */
  private stored = "";
  private progress: Progress = { won: [], level: 0, keys: [] };
  private waiting: Command[] = [];
  private job?: Job;
  private isHinting = false;
  private isScouting = false;
  /** The number of moves after which the goal has been proved to be out of reach. */
  private lostAt = Infinity;

  constructor(
    private readonly frame: Frame,
    private readonly markRule?: (place: Place | null) => void,
  ) {
    const press = (command: Command): void => this.press(command);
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
    fill(
      this.element,
      this.heading,
      el("div", { class: "standing", role: "status" }, this.score, this.outcome),
      this.board,
      this.message,
      el("div", { class: "controls" }, arrowPad(press), actions),
      el("div", { class: "rest" }, this.choices, this.played),
    );
    frame.cases.onList(() => this.drawOutcome());
  }

  focus(): void {
    this.board.focus({ preventScroll: true });
  }

  async run(job: Job, subject: Subject): Promise<void> {
    const cells = (pixels: number): number => Math.max(9, Math.floor(pixels / MIN_CELL_SIZE));
    const window: [number, number] = [cells(innerHeight * HEIGHT_SHARE), cells(this.element.clientWidth)];
    const keys = this.game && isSameCase(subject, this.game.subject) ? this.game.keys : this.begin(subject);
    [this.game, this.job, this.isHinting, this.element.hidden] = [{ subject, keys, window }, job, false, false];
    this.frame.cases.call("Level", this.progress.won);
    try {
      if (!this.view) this.draw(await job.ask("play", this.game));
      // Going on to another level starts another job, which takes the rest of the keys.
      for (let command; this.job === job && (command = this.waiting.shift());) await this.obey(job, this.game, command);
      void this.scout();
    } catch (error) {
      // A key that led to a fault or to a stop would do so again.
      if (this.job === job) [this.waiting, this.element.hidden] = [[], !this.view];
      if (this.job === job && !this.view) this.game.keys = [];
      throw error;
    } finally {
      if (this.job === job) this.job = undefined;
    }
  }

  /** Gives the keys with which a level starts: those of the last visit, if it was the one played last. */
  private begin(subject: Subject): Key[] {
    if (!isSameRun(subject, this.game?.subject)) this.progress = loadProgress((this.stored = gameOf(subject)));
    const fresh: Key[] = this.view?.showsDetails ? ["details"] : [];
    [this.view, this.lostAt] = [undefined, Infinity];
    this.element.classList.add("stale");
    return this.progress.level === subject.case ? this.progress.keys : fresh;
  }

  private press(command: Command): void {
    if (command === "next level" || command === "previous level")
      return this.frame.cases.turn(command === "next level" ? 1 : -1);
    this.waiting.push(command);
    // A player who moves on no longer waits for the hint.
    if (!this.job || (this.isHinting && command !== "hint")) this.frame.refresh();
  }

  private async obey(job: Job, game: Params<"play">, command: Command): Promise<void> {
    if (this.view?.outlook === "won" && !AFTER_WIN.includes(command))
      return command === "action" ? this.goOn() : undefined;
    const cell = command instanceof DOMPoint && (await job.ask("locate", { game, x: command.x, y: command.y }));
    const key = command instanceof DOMPoint ? cell && { point: cell } : (command as Key);
    if (!key) return;
    this.isHinting = key === "hint";
    const [before, view] = [this.view, await job.ask("play", { ...game, keys: [...game.keys, key] })];
    this.isHinting = false;
    // A hint takes long to repeat, and matters to later keys only if it turns to another walker, piece or page.
    const picks = (it?: View): string => JSON.stringify([it?.walker, it?.choices, it?.picture]);
    if (key !== "hint" || picks(view) !== picks(before)) game.keys = [...game.keys, key];
    const won = view.outlook === "won" ? [game.subject.case] : [];
    // A level that has been won starts afresh at the next visit.
    this.progress = {
      won: [...new Set([...this.progress.won, ...won])],
      level: won.length > 0 ? 0 : game.subject.case,
      keys: game.keys,
    };
    this.frame.cases.call("Level", this.progress.won);
    this.draw(view);
    saveProgress(this.stored, { ...this.progress, isFinished: this.progress.won.length >= this.frame.cases.count });
  }

  /** Looks ahead from the latest position, behind the moves and on an engine of its own. */
  private async scout(): Promise<void> {
    const [game, view] = [this.game && { ...this.game }, this.view];
    if (this.isScouting || !game || !view?.hasGoal || this.outlook(view) !== "unknown") return;
    this.isScouting = true;
    const outlook = await this.frame.scout.ask("outlook", game).catch(() => "unknown");
    this.isScouting = false;
    if (this.view !== view) return this.element.isConnected && !this.job ? this.scout() : undefined;
    if (outlook === "lost") this.lostAt = view.moves;
    if (outlook === "winnable") view.outlook = outlook;
    this.drawOutcome();
  }

  private outlook({ outlook, moves }: View): Outlook {
    return moves >= this.lostAt ? "lost" : outlook;
  }

  private draw(view: View): void {
    const { title, instructions, showsDetails, moves, cost, variables, walker, page, choices, played } = view;
    const hadFocus = this.element.contains(document.activeElement);
    if (moves < this.lostAt || view.hasOtherStarts) this.lostAt = Infinity;
    this.element.classList.remove("stale");
    this.element.classList.toggle("detailed", showsDetails);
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
      keyButton(choice, `${index + 1}`, () => this.press({ number: index + 1 })),
    );
    const more = page[1] > 1 && keyButton(`More moves (${page.join(" of ")})`, "0", () => this.press("more"));
    fill(this.choices, ...numbered, more);
    this.switcher.hidden = walker[1] < 2 && !view.hasOtherStarts && !view.hasPieces;
    this.switcher.firstChild?.lastChild?.replaceWith(
      `Other ${view.hasPieces ? "piece" : walker[1] < 2 ? "start" : "walker"}`,
    );
    fill(this.played, played && `Moves: ${played}`);
    this.drawOutcome();
    this.markRule?.(view.blockedBy);
    // The button that was pressed may be gone.
    if (hadFocus && !this.element.contains(document.activeElement)) this.focus();
  }

  /** The next level, or after the last the first that is still to be won. */
  private get onward(): number | undefined {
    const { number, count } = this.frame.cases;
    const left = Array.from({ length: count }, (_, index) => index + 1).find(
      (level) => !this.progress.won.includes(level),
    );
    return number < count ? number + 1 : left;
  }

  private drawOutcome(): void {
    if (!this.view) return;
    const [outlook, { moves }, { onward }, { count }] = [this.outlook(this.view), this.view, this, this.frame.cases];
    const gist = JSON.stringify([outlook, moves > 0, onward, count]);
    if (this.outcome.dataset.gist === gist) return;
    this.outcome.dataset.gist = gist;
    const next = onward
      ? button("Next level", () => this.goOn(), { class: "primary" })
      : count > 1 && `You have won all ${count} levels. Well played!`;
    const lost = moves > 0 ? "can no longer be reached: undo, or restart" : "cannot be reached from this start";
    fill(
      this.outcome,
      outlook === "won" && el("p", { class: "report good" }, el("strong", {}, "✓ The goal is reached!"), " ", next),
      outlook === "lost" && el("p", { class: "report warning" }, el("strong", {}, `▲ The goal ${lost}.`)),
    );
  }

  private goOn(): void {
    this.focus();
    this.frame.cases.pick(this.onward ?? this.frame.cases.number);
  }
}
