// Works in the browser's storage, each under a key of its own. Every later release must read version 1.
//
// `localStorage` is written at once, so a reload loses nothing. It is small, so a long input goes to IndexedDB.

import { del, get, set } from "idb-keyval";

import { type Work, workFrom } from "../work";

const MAX_INLINE_CHARACTERS = 100_000;

export interface Stored {
  key: string;
  /** When it was last changed, in milliseconds since 1970. */
  changed: number;
  work: Work;
  /** Whether the input is in IndexedDB, and not in `work`. */
  hasLongInput: boolean;
}

export function readRecord(key: string): Stored | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "") as Stored & { version: number };
    const work = stored.version === 1 ? workFrom(stored.work) : undefined;
    return work && { key, changed: stored.changed, work, hasLongInput: stored.hasLongInput };
  } catch {
    return undefined;
  }
}

/** The newest first. There are none where storage is forbidden. */
export function listRecords(prefix: string): Stored[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.flatMap((key) => readRecord(key) ?? []).sort((a, b) => b.changed - a.changed);
  } catch {
    return [];
  }
}

export async function wholeWork({ key, work, hasLongInput }: Stored): Promise<Work> {
  return { ...work, input: (hasLongInput ? await get<string>(key) : undefined) ?? work.input };
}

export function longInputOf({ input }: Work): string | undefined {
  return input.length > MAX_INLINE_CHARACTERS ? input : undefined;
}

/** Writes all but a long input, and throws if storage is full or forbidden. */
export function writeRecord({ key, changed, work, hasLongInput }: Stored): void {
  const stored = { version: 1, changed, hasLongInput, work: hasLongInput ? { ...work, input: "" } : work };
  localStorage.setItem(key, JSON.stringify(stored));
}

export function writeLongInput(key: string, input: string | undefined): Promise<void> {
  return input === undefined ? del(key) : set(key, input);
}

export async function deleteRecord({ key, hasLongInput }: Stored): Promise<void> {
  localStorage.removeItem(key);
  if (hasLongInput) await del(key);
}

/** For what is pleasant to keep, but no loss where storage is forbidden or full. */
export function tolerantly<T>(useStorage: () => T): T | undefined {
  try {
    return useStorage();
  } catch {
    return undefined;
  }
}
