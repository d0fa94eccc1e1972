// An editor for the puzzle file or for the input. Tab moves on to the next control unless it completes a word, so the keyboard is never trapped.

import { defaultKeymap, history, historyKeymap, isolateHistory, undo } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";

import type { Label, Place, Report } from "../engine/protocol";

const setMark = StateEffect.define<DecorationSet>();

const mark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, docChanged }) =>
    effects.find((effect) => effect.is(setMark))?.value ?? (docChanged ? Decoration.none : marks),
  provide: (field) => EditorView.decorations.from(field),
});

export const codeEditing: Extension = [
  EditorView.lineWrapping,
  indentOnInput(),
  bracketMatching(),
  highlightActiveLine(),
];

export class Editor {
  readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(parent: HTMLElement, label: string, own: Extension, onUpdate: (update: ViewUpdate) => void) {
    this.extensions = [
      own,
      lineNumbers(),
      highlightSpecialChars(),
      history(),
      mark,
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(onUpdate),
    ];
    this.view = new EditorView({ parent, extensions: this.extensions });
  }

  /** Starts on another text, with nothing to undo. It is no change. */
  load(doc: string, initially: Extension = []): void {
    this.view.setState(EditorState.create({ doc, extensions: [initially, this.extensions] }));
  }

  /** A change that can be undone by itself. */
  replace(insert: string, effects: StateEffect<unknown>[] = []): void {
    const { doc } = this.view.state;
    const changes = doc.toString() === insert ? [] : { from: 0, to: doc.length, insert };
    this.view.dispatch({ changes, effects, annotations: isolateHistory.of("full") });
  }

  applyFix({ place, text }: Label): void {
    this.view.dispatch({ changes: { ...this.offsets(place), insert: text }, scrollIntoView: true });
  }

  undo(): void {
    undo(this.view);
  }

  reveal(place: Place): void {
    const { from, to } = this.offsets(place);
    this.view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    this.view.focus();
  }

  /** Marks the rule that has blocked a move. */
  markBlocking(place: Place | null): void {
    const { from, to } = place ? this.offsets(place) : { from: 0, to: 0 };
    if (from >= to) return this.view.dispatch({ effects: setMark.of(Decoration.none) });
    const marks = Decoration.set([
      Decoration.line({ class: "blocking-line" }).range(this.view.state.doc.lineAt(from).from),
      Decoration.mark({ class: "blocking" }).range(from, to),
    ]);
    this.view.dispatch({
      effects: [setMark.of(marks), EditorView.scrollIntoView(from, { y: "nearest", yMargin: 60 })],
    });
  }

  /** Underlines the places that reports have in this file. */
  underline(reports: Report[], file: string): void {
    const diagnostics = reports.flatMap(({ labels, isError, message }) => {
      const severity = isError ? ("error" as const) : ("warning" as const);
      return labels
        .filter(({ place }) => place.file === file)
        .map(({ place }) => ({ ...this.offsets(place), severity, message }));
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  private offsets({ start, end }: Place): { from: number; to: number } {
    const { doc } = this.view.state;
    const offset = ([number, column]: Place["start"]): number => {
      const { from, text } = doc.line(Math.min(number, doc.lines));
      return from + [...text.slice(0, 2 * column)].slice(0, column - 1).join("").length;
    };
    return { from: offset(start), to: Math.max(offset(start), offset(end)) };
  }
}
