// Runs one job at a time on an engine, and shows its progress beside a button that stops it.

import { type Engine, Stopped } from "../engine/client";
import type { Answer, Params, Requests, Value } from "../engine/protocol";
import { el } from "./dom";

/** A shorter job would only make the line flicker. */
const TICK_MILLISECONDS = 200;

export interface Job {
  /** Throws `Stopped` once the job is over. */
  ask: <K extends keyof Requests>(
    name: K,
    params: Params<K>,
    onAnswers?: (answers: Answer[]) => void,
  ) => Promise<Value<K>>;
}

export class Runner {
  readonly element: HTMLElement;
  private readonly line = el("span", { class: "progress" });
  private readonly action: HTMLButtonElement;
  private current?: object;

  /** `again` starts the job that has been stopped, and `onStop` ends whatever else works for it. */
  constructor(
    private readonly engine: Engine,
    again: () => void,
    onStop?: () => void,
  ) {
    this.action = el("button", { type: "button" }, "Run");
    this.action.addEventListener("click", ({ detail }) => {
      // The second half of a double click would undo the first.
      if (detail > 1) return;
      if (this.element.dataset.state !== "working") return again();
      this.stop();
      onStop?.();
    });
    this.element = el("div", { class: "runner" }, this.line, this.action);
  }

  /** Ends the job before it. Passes on what the work throws, unless that is because it was ended. */
  async run(verb: string, work: (job: Job) => Promise<void>): Promise<void> {
    this.engine.stop();
    const [token, began] = [(this.current = {}), performance.now()];
    let memory = "";
    const timer = setInterval(() => {
      if (this.current === token) this.show("working", `${verb}… ${duration(performance.now() - began)}${memory}`);
    }, TICK_MILLISECONDS);
    const ask: Job["ask"] = async (name, params, onAnswers) => {
      if (this.current !== token) throw new Stopped();
      return this.engine.ask(name, params, (news) => {
        if ("answers" in news) onAnswers?.(news.answers);
        else memory = `, ${Math.round(news.memory / 2 ** 20)} MiB`;
      });
    };
    this.element.dataset.state = "starting";
    try {
      await work({ ask });
    } catch (error) {
      if (this.current === token) throw error;
    } finally {
      clearInterval(timer);
      if (this.current === token) this.end("done", duration(performance.now() - began));
    }
  }

  stop(): void {
    this.engine.stop();
    this.end("stopped", "Stopped");
  }

  private end(state: string, text: string): void {
    this.current = undefined;
    this.show(state, text);
  }

  private show(state: string, text: string): void {
    this.element.dataset.state = state;
    this.line.textContent = text;
    this.action.textContent = state === "working" ? "Stop" : "Run";
  }
}

function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.ceil(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
