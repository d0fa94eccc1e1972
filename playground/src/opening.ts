// Opens examples, drafts, links and files. None of them touches another draft, and Back returns to the one before.

import examples from "virtual:library";

import type { Engine } from "./engine/client";
import type { Results } from "./results";
import { currentEntry, recordEntry } from "./storage/history";
import { type Draft, DraftKeeper, listDrafts } from "./storage/drafts";
import { readText } from "./storage/files";
import { decodeLink } from "./storage/link";
import { notify } from "./ui/notice";
import { messageOf } from "./ui/reports";
import { showView } from "./ui/views";
import { DEFAULT_MEMORY, subjectOf, type Work } from "./work";
import type { Workspace } from "./workspace";

const FIRST_EXAMPLE = "keys";
const EXAMPLE = "#example=";

export class Opening {
  /** Counts the works that have been opened, so that what arrives late for an earlier one is dropped. */
  private serial = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly results: Results,
    private readonly engine: Engine,
  ) {}

  /** What the address or the history names, or else the newest draft, or else the first example. */
  async openAddress(): Promise<void> {
    const fragment = location.hash;
    try {
      if (fragment.startsWith(EXAMPLE)) return await this.showExample(fragment.slice(EXAMPLE.length));
      if (!fragment) return await this.openEntry();
      const link = await decodeLink(fragment);
      if (fragment === location.hash && this.open(link.work))
        this.results.start(link.plays ? "Play" : "Solve", link.case);
    } catch (error) {
      if (this.serial === 0) await this.openEntry();
      notify(messageOf(error));
    }
  }

  openExample(name: string): void {
    if (!this.workspace.mayLeave()) return;
    recordEntry("push", {}, EXAMPLE + name);
    void this.openAddress();
  }

  openDraft({ id }: Draft): void {
    if (!this.workspace.mayLeave()) return;
    recordEntry("push", { draft: id });
    void this.openAddress();
  }

  deleted({ id }: Draft): void {
    this.workspace.forgetDraft(id);
  }

  /** A puzzle file becomes a new draft, and an input replaces the input. */
  async openFile(file: File, kind: "puzzle" | "input"): Promise<void> {
    try {
      const text = await readText(file);
      if (kind === "input") this.workspace.input.replace(text);
      else await this.showFile(file.name.replace(/(\.puzzle)?(\.txt)?$/i, ""), text);
      if (text.includes("\uFFFD")) notify(`${file.name} is not UTF-8 text, so some of its characters are replaced.`);
      else if (this.workspace.isKept) notify();
    } catch (error) {
      notify(messageOf(error));
    }
  }

  private async openEntry(): Promise<void> {
    const [entry, drafts] = [currentEntry(), listDrafts()];
    const draft = entry.isFirstExample ? undefined : (drafts.find(({ id }) => id === entry.draft) ?? drafts[0]);
    const resumed = draft && (await DraftKeeper.resume(draft).catch(() => undefined));
    recordEntry("replace", resumed ? { draft: draft.id } : { isFirstExample: true });
    if (!resumed) await this.showExample(FIRST_EXAMPLE);
    else if (this.open(resumed[1], resumed[0])) this.results.start("Solve", 1);
    if (draft && !resumed) notify("The browser's storage cannot be read just now, so your draft is not open.");
  }

  private async showExample(name: string): Promise<void> {
    const example = examples.find((it) => it.name === name);
    if (!example) throw new Error("The library has no puzzle of the name that this link gives.");
    if (this.open({ name, puzzle: example.puzzle, input: "", settings: "" })) await this.takeFirstTest();
  }

  private async showFile(name: string, puzzle: string): Promise<void> {
    if (!this.open({ name, puzzle, input: "", settings: "" })) return;
    recordEntry("push", {});
    this.workspace.change({});
    await this.takeFirstTest();
  }

  /** The text is on the screen already, and may be changed while the engine is still on its way. */
  private async takeFirstTest(): Promise<void> {
    const [serial, subject] = [this.serial, subjectOf(this.workspace.work, 1, DEFAULT_MEMORY)];
    const asked = this.engine.ask("tests", subject).catch(() => []);
    void this.results.runAlone("Loading", async () => void (await asked));
    const test = (await asked).find(({ input }) => input !== null);
    if (serial !== this.serial) return;
    if (test) this.workspace.completeWith(test);
    this.results.start("Solve", 1);
  }

  private open(work: Work, keeper?: DraftKeeper): boolean {
    if (!this.workspace.mayLeave()) return false;
    this.serial++;
    this.workspace.open(work, keeper);
    notify();
    showView("results");
    return true;
  }
}
