// Highlighting and indentation. The words come from the TextMate grammar that other editors use.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { highlightCode, tags } from "@lezer/highlight";

import grammar from "../../../editors/vscode/puzzle.tmLanguage.json";
import { type Child, el } from "../ui/dom";

/** By the start of a TextMate scope. */
const TOKENS: Record<string, string> = {
  comment: "comment",
  string: "string",
  constant: "literal",
  "keyword.operator": "operator",
  keyword: "keyword",
  storage: "definitionKeyword",
  support: "typeName",
  variable: "self",
  entity: "macroName",
};

const patterns = grammar.patterns.flatMap(({ name, match }) => {
  const token = Object.entries(TOKENS).find(([scope]) => name?.startsWith(scope))?.[1];
  return match && token ? [{ pattern: new RegExp(match, "y"), token }] : [];
});

interface State {
  isInLongText: boolean;
  depth: number;
}

function token(stream: StringStream, state: State): string | null {
  if (state.isInLongText || stream.match('"""')) {
    state.isInLongText = !stream.match(/^.*?"{3,}/);
    if (state.isInLongText) stream.skipToEnd();
    return "string";
  }
  if (stream.match(/^"(?:\\.|[^"\\])*"?/)) return "string";
  for (const { pattern, token } of patterns) {
    pattern.lastIndex = stream.pos;
    if (!pattern.test(stream.string)) continue;
    stream.pos = pattern.lastIndex;
    return token;
  }
  if (stream.match(/^[\p{L}\p{N}_]+/u)) return null;
  const sign = stream.next() ?? " ";
  state.depth = Math.max(0, state.depth + Number("{[(".includes(sign)) - Number("}])".includes(sign)));
  return null;
}

const language = StreamLanguage.define<State>({
  startState: () => ({ isInLongText: false, depth: 0 }),
  token,
  indent: ({ isInLongText, depth }, after, { unit }) =>
    isInLongText ? null : unit * Math.max(0, depth - Number(/^[}\])]/.test(after))),
  languageData: {
    commentTokens: { line: "//" },
    indentOnInput: /^\s*[}\])]$/,
  },
});

const style = HighlightStyle.define([
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.string, class: "token-string" },
  { tag: [tags.literal, tags.typeName], class: "token-literal" },
  { tag: tags.definitionKeyword, class: "token-declaration" },
  { tag: tags.keyword, class: "token-keyword" },
  { tag: [tags.self, tags.macroName], class: "token-builtin" },
]);

export const highlighting: Extension = [language, syntaxHighlighting(style)];

/** A puzzle file as coloured text, for outside an editor. */
export function highlighted(code: string): Child[] {
  const parts: Child[] = [];
  const put = (text: string, classes: string): unknown =>
    parts.push(classes ? el("span", { class: classes }, text) : text);
  highlightCode(code, language.parser.parse(code), style, put, () => parts.push("\n"));
  return parts;
}
