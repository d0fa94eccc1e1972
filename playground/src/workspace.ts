// The work that is open: its editors and fields, and its draft.

import { lintGutter } from "@codemirror/lint";
import { placeholder } from "@codemirror/view";

import { assistance, format } from "./editor/assistance";
import { codeEditing, Editor } from "./editor/editor";
import { highlighting } from "./editor/highlight";
import type { LanguageServer } from "./editor/server";
import type { Test } from "./engine/protocol";
import { DraftKeeper } from "./storage/drafts";
import { currentEntry, recordEntry } from "./storage/history";
import { byId } from "./ui/dom";
import { notify } from "./ui/notice";
import type { Work } from "./work";

const NOT_KEPT =
  "The browser's storage is full or turned off, so this draft is not kept. Share can save its file and its input.";

type Keeping = "" | "Draft kept" | "Draft deleted" | "Not kept";

export class Workspace {
  work: Work = { name: "", puzzle: "", input: "", settings: "" };
  readonly puzzle: Editor;
  readonly input: Editor;
  private readonly name = byId<HTMLInputElement>("name");
  private readonly settings = byId<HTMLTextAreaElement>("settings");
  private keeper = new DraftKeeper();
  /** The last change that storage does not have. */
  private unkept?: Work;
  private keeping: Keeping = "";

  constructor(
    server: LanguageServer,
    private readonly onChange: () => void,
  ) {
    const forCode = [highlighting, assistance(server), codeEditing];
    const forInput = [lintGutter(), placeholder("Type or paste an input here.")];
    this.puzzle = new Editor(byId("puzzle"), "Puzzle file", forCode, (puzzle) => this.change({ puzzle }));
    this.input = new Editor(byId("input"), "Input", forInput, (input) => this.change({ input }));
    this.name.addEventListener("input", () => this.change({ name: this.name.value }));
    this.settings.addEventListener("input", () => this.change({ settings: this.settings.value }));
    byId("format").onclick = async () => {
      if (!(await format(server, this.puzzle.view))) notify("The file has a syntax error, so it cannot be formatted.");
      else if (this.isKept) notify();
    };
    byId("undo-input").onclick = () => this.input.undo();
    addEventListener("beforeunload", (event) => this.unkept && event.preventDefault());
  }

  get isKept(): boolean {
    return this.keeping !== "Not kept";
  }

  /** Asks first if there are changes that storage has refused. */
  mayLeave(): boolean {
    if (!this.isKept && this.unkept && !confirm("Your changes are not kept anywhere. Leave them?")) return false;
    this.unkept = undefined;
    return true;
  }

  open(work: Work, keeper = new DraftKeeper()): void {
    [this.work, this.keeper] = [work, keeper];
    this.puzzle.load(work.puzzle);
    this.input.load(work.input);
    this.name.value = work.name;
    this.showSettings(work.settings);
    this.setKeeping(keeper.id ? "Draft kept" : "");
    this.showTitle();
  }

  /** Gives a work that has just been opened its first input. That alone makes no draft of it. */
  completeWith({ input, settings }: Test): void {
    if (this.work.input || this.work.settings) return;
    this.work = { ...this.work, input: input ?? "", settings: settings.join("\n") };
    this.input.load(this.work.input);
    this.showSettings(this.work.settings);
    if (this.keeper.id) this.change({});
  }

  forgetDraft(id: string): void {
    if (this.keeper.id === id) this.setKeeping("Draft deleted");
  }

  /** Takes the input and the settings of a test. Nothing is lost, since the editor can undo it. */
  useTest({ input, settings }: Test): void {
    this.showSettings(settings.join("\n"));
    this.change({ settings: settings.join("\n") });
    this.input.replace(input ?? "");
  }

  change(part: Partial<Work>): void {
    const work = (this.work = this.unkept = { ...this.work, ...part });
    this.showTitle();
    this.keeper.keep(work).then(
      () => {
        if (this.unkept !== work) return;
        this.unkept = undefined;
        this.setKeeping("Draft kept");
      },
      () => {
        if (this.isKept) notify(NOT_KEPT);
        this.setKeeping("Not kept");
      },
    );
    // A reload must now find the draft, and not the link or the example that it began as.
    const draft = this.keeper.id;
    if (draft && (location.hash || currentEntry().draft !== draft)) recordEntry("replace", { draft });
    this.onChange();
  }

  private setKeeping(keeping: Keeping): void {
    byId("kept").textContent = this.keeping = keeping;
  }

  private showSettings(settings: string): void {
    this.settings.value = settings;
    byId<HTMLDetailsElement>("settings-box").open = settings !== "";
  }

  private showTitle(): void {
    document.title = `${this.work.name} – gridwright playground`;
  }
}
