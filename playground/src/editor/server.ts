// Talks to the language server in a worker, in the terms of the editor's offsets.

import type { Text } from "@codemirror/state";
import type { Diagnostic, Position, Range } from "vscode-languageserver-types";

import type { Engine } from "../engine/client";

export const URI = "puzzle";

export function position(doc: Text, offset: number): Position {
  const line = doc.lineAt(offset);
  return { line: line.number - 1, character: offset - line.from };
}

export function offsets(doc: Text, { start, end }: Range): { from: number; to: number } {
  const offset = ({ line, character }: Position): number =>
    line < doc.lines ? Math.min(doc.line(line + 1).from + character, doc.line(line + 1).to) : doc.length;
  return { from: offset(start), to: offset(end) };
}

export class LanguageServer {
  private open?: { doc: Text; generation: number; diagnostics: Promise<Diagnostic[]> };

  constructor(private readonly engine: Engine) {}

  /** Sends the text, unless the server has it. */
  diagnostics(doc: Text): Promise<Diagnostic[]> {
    const { generation } = this.engine;
    if (this.open?.doc !== doc || this.open.generation !== generation) {
      const params = { textDocument: { uri: URI, text: doc.toString() } };
      const reply = this.send<{ params: { diagnostics: Diagnostic[] } }>({ method: "textDocument/didOpen", params });
      this.open = { doc, generation, diagnostics: reply.then((it) => it?.params.diagnostics ?? []) };
    }
    return this.open.diagnostics;
  }

  async ask<T>(doc: Text, method: string, params: object): Promise<T | null> {
    void this.diagnostics(doc);
    const request = { id: 1, method: `textDocument/${method}`, params: { textDocument: { uri: URI }, ...params } };
    return (await this.send<{ result: T }>(request))?.result ?? null;
  }

  /** What keeps the engine from answering here also fails the panel's job, and is shown there. */
  private async send<T>(message: object): Promise<T | null> {
    const text = JSON.stringify({ jsonrpc: "2.0", ...message });
    return JSON.parse((await this.engine.ask("language", { message: text }).catch(() => null)) ?? "null") as T | null;
  }
}
