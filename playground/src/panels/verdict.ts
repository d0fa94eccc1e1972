// Says whether the level that is being painted can be won, and then in how few moves.

import { type Engine, Failure, Stopped } from "../engine/client";
import type { Subject } from "../engine/protocol";
import { el, plural } from "../ui/dom";
import { isSameCase } from "../work";

export class Verdict {
  readonly element = el("p", { class: "verdict-line", role: "status" });
  /** The level that has been judged, or is being. */
  private judged?: Subject;

  constructor(private readonly engine: Engine) {}

  async judge(subject: Subject): Promise<void> {
    // A search that the page has just stopped learns of it only a moment later.
    await new Promise((resolve) => setTimeout(resolve));
    if (isSameCase(subject, this.judged)) return;
    this.judged = subject;
    this.engine.stop();
    let isWinnable = false;
    try {
      this.say("faint", "Looking for a way to win…");
      isWinnable = (await this.engine.ask("route", { subject, isBest: false })) !== null;
      if (!isWinnable) return this.say("error", "✕ This level cannot be won.");
      this.say("good", "✓ This level can be won.");
      const best = await this.engine.ask("route", { subject, isBest: true });
      if (best) this.say("good", `✓ This level can be won. A best route has ${plural(best.moves, "move")}.`);
    } catch (error) {
      if (this.judged !== subject) return;
      if (error instanceof Stopped) this.judged = undefined;
      // Without a goal there is nothing to say, and a mistake is shown above the panel.
      const isLimit = error instanceof Failure && error.reports.some(({ code }) => code.endsWith("-limit"));
      if (!isWinnable)
        this.say("faint", isLimit ? "It is not known whether this level can be won: the search takes too long." : "");
    }
  }

  private say(tone: string, text: string): void {
    [this.element.className, this.element.textContent] = [`verdict-line ${tone}`, text];
  }
}
