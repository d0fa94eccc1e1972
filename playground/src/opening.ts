// Opens examples, drafts, links and files. None of them touches another draft, and Back returns to the one before.

import examples from "virtual:library";

import type { Results } from "./results";
import { type Draft, DraftKeeper, listDrafts, renameDraft } from "./storage/drafts";
import { readText } from "./storage/files";
import { currentEntry, recordEntry } from "./storage/history";
import { decodeLink, type Link } from "./storage/link";
import { firstToWin } from "./storage/progress";
import { tolerantly } from "./storage/records";
import { notify } from "./ui/notice";
import { messageOf } from "./ui/reports";
import { showView } from "./ui/views";
import { DEFAULT_MEMORY, subjectOf, type Work } from "./work";
import type { Workspace } from "./workspace";

const FIRST_EXAMPLE = "keys";
const EXAMPLE = "#example=";

export class Opening {
  private hasOpened = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly results: Results,
  ) {}

  /** What the address or the history names, or else the newest draft, or else the first example. */
  async openAddress(): Promise<void> {
    const fragment = location.hash;
    try {
      if (fragment.startsWith(EXAMPLE)) return this.showExample(fragment.slice(EXAMPLE.length));
      if (!fragment) return await this.openEntry();
      const link = await decodeLink(fragment);
      if (fragment === location.hash) this.showLink(link);
    } catch (error) {
      if (!this.hasOpened) await this.openEntry();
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

  /** A puzzle file becomes a new draft, with the input of its first test. */
  openText(name: string, puzzle: string): void {
    if (!this.open({ name, puzzle, input: "", settings: "" })) return;
    recordEntry("push", {});
    this.workspace.change({});
    this.startWithFirstTest();
  }

  rename(draft: Draft, name: string): void {
    if (draft.id === this.workspace.draft) this.workspace.rename(name);
    else tolerantly(() => renameDraft(draft, name));
  }

  deleted({ id }: Draft): void {
    this.workspace.forgetDraft(id);
  }

  async openFile(file: File, kind: "puzzle" | "input"): Promise<void> {
    try {
      const text = await readText(file);
      if (this.workspace.isKept) notify();
      if (kind === "input") this.workspace.replaceInput({ input: text }, "opening a file");
      else this.openText(file.name.replace(/(\.puzzle)?(\.txt)?$/i, ""), text);
      if (text.includes("\uFFFD")) notify(`${file.name} is not UTF-8 text, so some of its characters are replaced.`);
    } catch (error) {
      notify(messageOf(error));
    }
  }

  private async openEntry(): Promise<void> {
    const [entry, drafts] = [currentEntry(), listDrafts()];
    const named = drafts.find(({ id }) => id === entry.draft);
    const draft = entry.isFirstExample ? undefined : (named ?? drafts[0]);
    const resumed = draft && (await DraftKeeper.resume(draft).catch(() => undefined));
    const kept = named || entry.isFirstExample ? entry : {};
    recordEntry("replace", { ...kept, draft: resumed && draft.id, isFirstExample: !resumed });
    if (!resumed) this.showExample(FIRST_EXAMPLE);
    else if (this.open(resumed[1], resumed[0])) this.start("Solve", 1);
    if (draft && !resumed) notify("The browser's storage cannot be read just now, so your draft is not open.");
    else if (entry.draft && !named)
      notify(
        `The draft that was open here has been deleted, so this is ${draft ? "your newest one" : "the first example"}.`,
      );
  }

  private showLink({ work, case: number, plays }: Link): void {
    if (!this.open(work)) return;
    this.start(plays ? "Play" : "Solve", plays ? firstToWin(subjectOf(work, number, DEFAULT_MEMORY)) : number);
  }

  private showExample(name: string): void {
    const example = examples.find((it) => it.name === name);
    if (!example) throw new Error("The library has no puzzle of the name that this link gives.");
    if (this.open({ name, puzzle: example.puzzle, input: "", settings: "" })) this.startWithFirstTest();
  }

  private startWithFirstTest(): void {
    this.workspace.awaitsFirstTest = true;
    this.start("Solve", 1);
  }

  /** After a reload or Back, the panel and the case are those that were on the screen. */
  private start(panel: string, number: number): void {
    const entry = currentEntry();
    this.results.start(entry.panel ?? panel, entry.case ?? number);
  }

  private open(work: Work, keeper?: DraftKeeper): boolean {
    if (!this.workspace.mayLeave()) return false;
    this.hasOpened = true;
    this.workspace.open(work, keeper);
    notify();
    showView("results");
    return true;
  }
}
