// The settings live in the state of the input's editor, so that one Undo brings back an input together with its settings.

import { invertedEffects } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, StateField, type Transaction } from "@codemirror/state";

import type { Input } from "../work";

export type Settings = Omit<Input, "input">;

export const NO_SETTINGS: Settings = { settings: "", hasTestSettings: false };

/** An edit that leaves less than this share of the text is a new input, and not a change to the old one. */
const LEAST_KEPT = 1 / 4;

export const setSettings = StateEffect.define<Settings>();

export const settingsField = StateField.define<Settings>({
  create: () => NO_SETTINGS,
  update: (settings, { effects }) => effects.findLast((effect) => effect.is(setSettings))?.value ?? settings,
});

/** Whether the user has typed or pasted over the input, or has deleted it. */
export function replacesInput(transaction: Transaction): boolean {
  let kept = 0;
  transaction.changes.iterGaps((_before, _after, length) => (kept += length));
  const longest = Math.max(transaction.startState.doc.length, transaction.newDoc.length);
  const isEdit = transaction.isUserEvent("input") || transaction.isUserEvent("delete");
  return isEdit && transaction.docChanged && kept < LEAST_KEPT * longest;
}

export const settingsOfInput: Extension = [
  settingsField,
  invertedEffects.of(({ effects, startState }) =>
    effects.some((effect) => effect.is(setSettings)) ? [setSettings.of(startState.field(settingsField))] : [],
  ),
  EditorState.transactionExtender.of((transaction) =>
    transaction.startState.field(settingsField).hasTestSettings && replacesInput(transaction)
      ? { effects: setSettings.of(NO_SETTINGS) }
      : null,
  ),
];
