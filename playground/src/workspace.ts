// The work that is open: its editors and fields, and its draft. Every change to the work goes through here.

import { lintGutter } from "@codemirror/lint";
import { Transaction } from "@codemirror/state";
import { placeholder, type ViewUpdate } from "@codemirror/view";

import { assistance, format } from "./editor/assistance";
import { codeEditing, Editor } from "./editor/editor";
import { highlighting } from "./editor/highlight";
import type { LanguageServer } from "./editor/server";
import {
  NO_SETTINGS,
  replacesInput,
  setSettings,
  type Settings,
  settingsField,
  settingsOfInput,
} from "./editor/settings";
import type { Test } from "./engine/protocol";
import { DraftKeeper } from "./storage/drafts";
import { currentEntry, recordEntry } from "./storage/history";
import type { Stored } from "./storage/records";
import { byId } from "./ui/dom";
import { noteChange, notify, notifyUntilChange } from "./ui/notice";
import { type Input, inputOf, type Work } from "./work";

const NOT_KEPT =
  "The browser's storage is full or turned off, so this draft is not kept. Share can save its file and its input.";
const EARLIER_NOT_KEPT = "The browser's storage is full or turned off, so only Undo brings back the earlier input.";

type Keeping = "" | "Draft kept" | "Draft deleted" | "Not kept";

export class Workspace {
  work: Work = { name: "", puzzle: "", input: "", settings: "" };
  readonly puzzle: Editor;
  readonly input: Editor;
  /** Whether the work is still to get the input of its first test. */
  awaitsFirstTest = false;
  private readonly name = byId<HTMLInputElement>("name");
  private readonly settings = byId<HTMLTextAreaElement>("settings");
  private keeper = new DraftKeeper();
  /** The last input that came from a test or from the generator, which can give it again. */
  private borrowed?: Input;
  /** The last change that storage does not have. */
  private unkept?: Work;
  private keeping: Keeping = "";

  constructor(
    server: LanguageServer,
    lookUp: (word: string) => void,
    private readonly onChange: () => void,
  ) {
    const forCode = [highlighting, assistance(server, lookUp), codeEditing];
    const forInput = [settingsOfInput, lintGutter(), placeholder("Type or paste an input here.")];
    this.puzzle = new Editor(byId("puzzle"), "Puzzle file", forCode, ({ docChanged, state }) => {
      if (docChanged) this.change({ puzzle: state.doc.toString() });
    });
    this.input = new Editor(byId("input"), "Input", forInput, (update) => this.followInput(update));
    this.name.addEventListener("input", () => this.change({ name: this.name.value }));
    this.settings.addEventListener("input", () => {
      const effects = setSettings.of({ settings: this.settings.value, hasTestSettings: false });
      this.input.view.dispatch({ effects, annotations: Transaction.addToHistory.of(false) });
    });
    byId("format").onclick = async () => {
      if (!(await format(server, this.puzzle.view)))
        notifyUntilChange("The file has a syntax error, so it cannot be formatted.");
    };
    byId("undo-input").onclick = () => this.input.undo();
    addEventListener("beforeunload", (event) => this.unkept && event.preventDefault());
  }

  get isKept(): boolean {
    return this.keeping !== "Not kept";
  }

  get draft(): string | undefined {
    return this.keeper.id;
  }

  get earlierInputs(): Stored[] {
    return this.keeper.earlierInputs;
  }

  /** Whether the input has anything that would be lost with it. */
  get hasOwnInput(): boolean {
    const { input, settings } = this.work;
    return input.trim() !== "" && (input !== this.borrowed?.input || settings !== this.borrowed.settings);
  }

  /** Asks first if there are changes that storage has refused. */
  mayLeave(): boolean {
    if (!this.isKept && this.unkept && !confirm("Your changes are not kept anywhere. Leave them?")) return false;
    this.unkept = undefined;
    return true;
  }

  open(work: Work, keeper = new DraftKeeper()): void {
    [this.work, this.keeper, this.borrowed, this.awaitsFirstTest] = [work, keeper, undefined, false];
    this.puzzle.load(work.puzzle);
    this.loadInput();
    this.name.value = work.name;
    this.setKeeping(keeper.id ? "Draft kept" : "");
    this.showTitle();
  }

  /** Gives a work that has just been opened its first input. That alone makes no draft of it. */
  completeWith(tests: Test[]): void {
    const test = tests.find(({ input }) => input !== null);
    this.awaitsFirstTest = false;
    if (!test || this.work.input || this.work.settings) return;
    this.work = { ...this.work, ...(this.borrowed = inputOf(test)) };
    this.loadInput();
    if (this.keeper.id) this.change({});
  }

  rename(name: string): void {
    this.name.value = name;
    this.change({ name });
  }

  forgetDraft(id: string): void {
    if (this.keeper.id === id) this.setKeeping("Draft deleted");
  }

  /**
   * Takes another input in place of this one, which is kept among the draft's earlier inputs with the cause as its name.
   * Unless the new input brings settings, the user's own stay and those of a test go.
   */
  replaceInput(given: Partial<Input> & { input: string }, cause: string, isBorrowed = false): void {
    const { input, ...brought } = given;
    const now = this.input.view.state.field(settingsField);
    const settings: Settings = { ...(now.hasTestSettings ? NO_SETTINGS : now), ...brought };
    if (input === this.work.input && settings.settings === now.settings) return;
    this.keepEarlier(cause);
    this.borrowed = isBorrowed ? { input, ...settings } : undefined;
    this.input.replace(input, [setSettings.of(settings)]);
  }

  /** Changes a part of the input. With a cause, so much is changed that the input is first kept as it is. */
  editInput(input: string, cause?: string): void {
    if (input === this.work.input) return;
    if (cause) this.keepEarlier(cause);
    this.input.replace(input);
  }

  change(part: Partial<Work>): void {
    const work = (this.work = this.unkept = { ...this.work, ...part });
    this.showTitle();
    noteChange();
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
    const [draft, entry] = [this.keeper.id, currentEntry()];
    if (draft && (location.hash || entry.draft !== draft))
      recordEntry("replace", { ...entry, isFirstExample: false, draft });
    this.onChange();
  }

  private followInput({ state, startState, docChanged, transactions }: ViewUpdate): void {
    const settings = state.field(settingsField);
    if (transactions.length === 0 || (!docChanged && settings === startState.field(settingsField))) return;
    // Typing over a character or two replaces nothing worth keeping.
    if (transactions.some(replacesInput) && startState.doc.length > 2) this.keepEarlier("typing or pasting");
    if (settings.settings !== this.settings.value) this.showSettings(settings);
    this.change({ ...settings, input: docChanged ? state.doc.toString() : this.work.input });
  }

  private keepEarlier(cause: string): void {
    if (!this.hasOwnInput) return;
    if (!this.keeper.id) this.change({});
    this.keeper.keepEarlier(this.work, cause).catch(() => this.isKept && notify(EARLIER_NOT_KEPT));
  }

  private loadInput(): void {
    const { input, settings, hasTestSettings } = this.work;
    this.input.load(
      input,
      settingsField.init(() => ({ settings, hasTestSettings })),
    );
    this.showSettings(this.work);
  }

  private setKeeping(keeping: Keeping): void {
    byId("kept").textContent = this.keeping = keeping;
  }

  private showSettings({ settings }: Settings): void {
    this.settings.value = settings;
    byId<HTMLDetailsElement>("settings-box").open = settings !== "";
  }

  private showTitle(): void {
    document.title = `${this.work.name} – gridwright playground`;
  }
}
