// Reports, fixes, hover, completion, definitions and formatting, all from the language server.

import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  type Completion,
  completionKeymap,
  type CompletionSource,
  currentCompletions,
  selectedCompletionIndex,
} from "@codemirror/autocomplete";
import { type Action, type Diagnostic, linter, lintGutter, lintKeymap } from "@codemirror/lint";
import { type Extension, Prec, type Text } from "@codemirror/state";
import {
  activateHover,
  closeHoverTooltips,
  type Command,
  type EditorView,
  hasHoverTooltips,
  hoverTooltip,
  keymap,
} from "@codemirror/view";
import type * as lsp from "vscode-languageserver-types";

import { button, el, prose } from "../ui/dom";
import { type LanguageServer, offsets, position, URI } from "./server";

/** By the protocol's `CompletionItemKind`. */
const KINDS: Record<number, string> = { 3: "function", 5: "property", 6: "variable", 14: "keyword", 21: "constant" };
const WORD = /[\p{L}\p{N}_]*$/u;

/** `lookUp` opens the manual at a keyword or a built-in. */
export function assistance(server: LanguageServer, lookUp: (word: string) => void): Extension {
  const later = (act: (server: LanguageServer, view: EditorView) => Promise<unknown>): Command => {
    return (view) => Boolean(act(server, view));
  };
  const explain: Command = (view) => {
    activateHover(view, view.state.selection.main.head, 1);
    return true;
  };
  return [
    linter((view) => diagnostics(server, view.state.doc), { delay: 250 }),
    lintGutter(),
    hover(server, lookUp),
    autocompletion({ override: [completions(server)], defaultKeymap: false, interactionDelay: 0 }),
    Prec.highest(
      keymap.of([
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
        { key: "Enter", run: acceptUnlessWhole },
        { key: "Tab", run: acceptCompletion },
        { key: "Escape", run: closeHover },
      ]),
    ),
    keymap.of([
      { key: "Mod-.", run: later(fixAtCursor) },
      { key: "Mod-i", run: explain },
      { key: "F12", run: later(goToDefinition) },
      { key: "Shift-Alt-f", run: later(format) },
      ...lintKeymap,
    ]),
  ];
}

/** After a word that is whole already, Enter starts a new line, unless another word has been picked from the list. */
function acceptUnlessWhole(view: EditorView): boolean {
  const { state } = view;
  const line = state.doc.lineAt(state.selection.main.head);
  const word = WORD.exec(line.text.slice(0, state.selection.main.head - line.from))?.[0];
  const labels = currentCompletions(state).map(({ label }) => label);
  const picked = selectedCompletionIndex(state) ?? 0;
  if (!word || !(picked === 0 ? labels.includes(word) : labels[picked] === word)) return acceptCompletion(view);
  closeCompletion(view);
  return false;
}

function closeHover(view: EditorView): boolean {
  const isOpen = hasHoverTooltips(view.state);
  if (isOpen) view.dispatch({ effects: closeHoverTooltips });
  return isOpen;
}

/** Returns false if the text has a syntax error. */
export async function format(server: LanguageServer, view: EditorView): Promise<boolean> {
  const { doc, selection } = view.state;
  const edits = await server.ask<lsp.TextEdit[]>(doc, "formatting", {});
  const text = edits?.[0]?.newText;
  if (text !== undefined && doc === view.state.doc) {
    // Only white space changes, so the cursor goes after as many other characters as before.
    let [left, anchor] = [doc.sliceString(0, selection.main.head).replace(/\s/g, "").length, 0];
    while (left > 0 && anchor < text.length) left -= Number(/\S/.test(text.charAt(anchor++)));
    view.dispatch({ changes: { from: 0, to: doc.length, insert: text }, selection: { anchor }, userEvent: "format" });
  }
  return edits !== null;
}

async function diagnostics(server: LanguageServer, doc: Text): Promise<Diagnostic[]> {
  const found = await server.diagnostics(doc);
  const range = { start: position(doc, 0), end: position(doc, doc.length) };
  const fixes = found.length > 0 ? await server.ask<lsp.CodeAction[]>(doc, "codeAction", { range }) : null;
  return found.map((diagnostic) => {
    const [place, message] = [offsets(doc, diagnostic.range), diagnostic.message as string];
    const isFor = (fix: lsp.CodeAction): boolean => JSON.stringify(fix.diagnostics) === JSON.stringify([diagnostic]);
    const action = ({ title, edit }: lsp.CodeAction): Action => ({
      name: title.replaceAll("`", ""),
      // The report may have moved since it was made, and its fix with it.
      apply: (view, movedTo, movedEnd) => {
        // If its text has changed, the fix may have been made already.
        if (view.state.sliceDoc(movedTo, movedEnd) !== doc.sliceString(place.from, place.to)) return;
        const changes = edit?.changes?.[URI]?.map(({ range, newText }) => {
          const { from, to } = offsets(doc, range);
          const moved = (offset: number): number => Math.min(offset + movedTo - place.from, view.state.doc.length);
          return { from: moved(from), to: moved(to), insert: newText };
        });
        view.dispatch({ changes });
        view.focus();
      },
    });
    const severity = diagnostic.severity === 1 ? "error" : "warning";
    const renderMessage = (): Node => el("span", {}, el("strong", {}, `${severity}: `), ...prose(message));
    return { ...place, severity, message, renderMessage, actions: fixes?.filter(isFor).map(action) };
  });
}

/** The reports in the editor may be older than the text, so the server is asked. */
async function fixAtCursor(server: LanguageServer, view: EditorView): Promise<void> {
  const { doc, selection } = view.state;
  const [cursor, line] = [selection.main.head, doc.lineAt(selection.main.head)];
  const distance = ({ from, to }: Diagnostic): number => Math.max(0, from - cursor, cursor - to);
  const onLine = ({ actions, from, to }: Diagnostic): unknown => actions?.length && from <= line.to && line.from <= to;
  const [nearest] = (await diagnostics(server, doc)).filter(onLine).sort((a, b) => distance(a) - distance(b));
  if (doc === view.state.doc) nearest?.actions?.[0]?.apply(view, nearest.from, nearest.to);
}

/** The server's Markdown is a fenced line of code, if any, and then plain paragraphs. */
function documentation(markdown: string): HTMLElement {
  const [, code, rest = markdown] = /^```puzzle\n([^]*?)\n```\s*([^]*)$/.exec(markdown) ?? [];
  const paragraphs = rest.split("\n\n").map((text) => el("p", {}, ...prose(text)));
  return el("div", { class: "documentation" }, code && el("pre", {}, code), ...paragraphs);
}

function hover(server: LanguageServer, lookUp: (word: string) => void): Extension {
  return hoverTooltip(
    async ({ state: { doc } }, offset) => {
      const params = { position: position(doc, offset) };
      const found = await server.ask<lsp.Hover>(doc, "hover", params);
      if (!found?.range) return null;
      const [{ from, to }, dom] = [
        offsets(doc, found.range),
        documentation((found.contents as lsp.MarkupContent).value),
      ];
      const isOwnName = await server.ask<lsp.Location>(doc, "definition", params);
      if (!isOwnName)
        dom.append(button("More in the manual", () => lookUp(doc.sliceString(from, to)), { class: "link" }));
      return { pos: from, end: to, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );
}

function completions(server: LanguageServer): CompletionSource {
  const option = ({ label, kind = 1, detail, documentation: doc, sortText }: lsp.CompletionItem): Completion => {
    const text = (doc as lsp.MarkupContent).value;
    const info = text ? (): Node => documentation(text) : undefined;
    const boost = Number(sortText?.startsWith("0"));
    return { label, type: KINDS[kind] ?? "text", detail: detail?.replace(label, ""), info, boost };
  };
  return async (context) => {
    const { doc } = context.state;
    const from = context.matchBefore(WORD)?.from ?? context.pos;
    const isWanted = context.explicit || /^\D/.test(doc.sliceString(from, context.pos)) || context.matchBefore(/\.$/);
    const params = { position: position(doc, context.pos) };
    const items = isWanted ? await server.ask<lsp.CompletionItem[]>(doc, "completion", params) : null;
    return items?.length ? { from, options: items.map(option), validFor: /^[\p{L}\p{N}_]*$/u } : null;
  };
}

async function goToDefinition(server: LanguageServer, view: EditorView): Promise<void> {
  const { doc, selection } = view.state;
  const found = await server.ask<lsp.Location>(doc, "definition", { position: position(doc, selection.main.head) });
  if (!found || doc !== view.state.doc) return;
  view.dispatch({ selection: { anchor: offsets(doc, found.range).from }, scrollIntoView: true });
}
