// Opens examples, drafts, links and files. None of them touches another draft.

import examples from "virtual:library";

import type { Engine } from "./engine/client";
import type { PanelName, Results } from "./results";
import { type Draft, DraftKeeper, lastDraft } from "./storage/drafts";
import { readText } from "./storage/files";
import { decodeLink } from "./storage/link";
import { notify } from "./ui/notice";
import { showView } from "./ui/views";
import { DEFAULT_MEMORY, subjectOf, type Work } from "./work";
import type { Workspace } from "./workspace";

const FIRST_EXAMPLE = "keys";
const EXAMPLE = "#example=";

export class Opening {
  constructor(
    private readonly workspace: Workspace,
    private readonly results: Results,
    private readonly engine: Engine,
  ) {}

  /** What the address names, or else the last draft, or else the first example. */
  async openAddress(): Promise<void> {
    const fragment = location.hash;
    try {
      if (fragment.startsWith(EXAMPLE)) return await this.openExample(fragment.slice(EXAMPLE.length));
      if (!fragment) return await this.openLast();
      const link = await decodeLink(fragment);
      this.show(link.work, fragment, { panel: link.plays ? "Play" : "Solve", number: link.case });
    } catch (error) {
      await this.openLast();
      this.fail(error);
    }
  }

  private async openLast(): Promise<void> {
    if (this.workspace.isOpen) return;
    const draft = lastDraft();
    if (draft) await this.openDraft(draft);
    if (!this.workspace.isOpen) await this.openExample(FIRST_EXAMPLE, "");
  }

  async openExample(name: string, fragment = EXAMPLE + name): Promise<void> {
    const example = examples.find((it) => it.name === name);
    if (!example) throw new Error("The library has no puzzle of the name that this link gives.");
    await this.showWithFirstTest({ name, puzzle: example.puzzle, input: "", settings: "" }, fragment);
  }

  async openDraft(draft: Draft): Promise<void> {
    try {
      const [keeper, work] = await DraftKeeper.resume(draft);
      this.show(work, "", { keeper });
    } catch (error) {
      this.fail(error);
    }
  }

  /** A puzzle file becomes a new draft, and an input replaces the input. */
  async openFile(file: File, kind: "puzzle" | "input"): Promise<void> {
    try {
      const text = await readText(file);
      const work = { name: file.name.replace(/(\.puzzle)?(\.txt)?$/i, ""), puzzle: text, input: "", settings: "" };
      if (kind === "input") this.workspace.input.replace(text);
      else if (await this.showWithFirstTest(work, "")) this.workspace.change({});
      if (text.includes("\uFFFD")) notify(`${file.name} is not UTF-8 text, so some of its characters are replaced.`);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Returns whether the work is still the one that is open. */
  private async showWithFirstTest(work: Work, fragment: string): Promise<boolean> {
    // The text shows at once, even if the engine is still on its way.
    if (!this.workspace.open(work)) return false;
    const tests = await this.engine.ask("tests", subjectOf(work, 1, DEFAULT_MEMORY)).catch(() => []);
    const test = tests.find(({ input }) => input !== null);
    if (this.workspace.work !== work) {
      this.results.start("Solve", 1);
      return false;
    }
    return this.show({ ...work, input: test?.input ?? "", settings: test?.settings.join("\n") ?? "" }, fragment);
  }

  private show(
    work: Work,
    fragment: string,
    how: { keeper?: DraftKeeper; panel?: PanelName; number?: number } = {},
  ): boolean {
    if (!this.workspace.open(work, how.keeper)) return false;
    history.replaceState(null, "", location.pathname + location.search + fragment);
    notify();
    showView("results");
    this.results.start(how.panel ?? "Solve", how.number ?? 1);
    return true;
  }

  private fail(error: unknown): void {
    notify(error instanceof Error ? error.message : String(error));
  }
}
