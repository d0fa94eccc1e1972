// Drafts in the browser's storage, each under a key of its own. Every later release must read version 1.
//
// `localStorage` is written at once, so a reload loses nothing. It is small, so a long input goes to IndexedDB.

import { del, get, set } from "idb-keyval";

import { type Work, workFrom } from "../work";

const PREFIX = "gridwright:draft:";
const MAX_INLINE_CHARACTERS = 100_000;

export interface Draft {
  id: string;
  /** When it was last changed, in milliseconds since 1970. */
  changed: number;
  work: Work;
  /** Whether the input is in IndexedDB, and not in `work`. */
  hasLongInput: boolean;
}

function read(id: string): Draft | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(PREFIX + id) ?? "") as Draft & { version: number };
    const work = stored.version === 1 ? workFrom(stored.work) : undefined;
    return work && { id, changed: stored.changed, work, hasLongInput: stored.hasLongInput };
  } catch {
    return undefined;
  }
}

/** The newest first. There are none where storage is forbidden. */
export function listDrafts(): Draft[] {
  try {
    const ids = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return ids.flatMap((key) => read(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.changed - a.changed);
  } catch {
    return [];
  }
}

export async function deleteDraft({ id }: Draft): Promise<void> {
  localStorage.removeItem(PREFIX + id);
  await del(PREFIX + id);
}

/** Keeps one work as it changes. It becomes a draft of its own with the first change. */
export class DraftKeeper {
  /** The input that IndexedDB has for this draft. */
  private longInput?: string;

  constructor(private draft?: Pick<Draft, "id" | "changed">) {}

  static async resume(draft: Draft): Promise<[DraftKeeper, Work]> {
    const keeper = new DraftKeeper(draft);
    if (draft.hasLongInput) keeper.longInput = await get<string>(PREFIX + draft.id);
    return [keeper, { ...draft.work, input: keeper.longInput ?? draft.work.input }];
  }

  get id(): string | undefined {
    return this.draft?.id;
  }

  /** Fails if storage is full or forbidden. */
  async keep(work: Work): Promise<void> {
    // If another tab has changed the draft meanwhile, both versions are kept.
    const own = this.draft && read(this.draft.id)?.changed === this.draft.changed ? this.draft : undefined;
    const id = own?.id ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
    const [changed, hasLongInput] = [
      Math.max(Date.now(), (own?.changed ?? 0) + 1),
      work.input.length > MAX_INLINE_CHARACTERS,
    ];
    const stored = { version: 1, changed, hasLongInput, work: hasLongInput ? { ...work, input: "" } : work };
    localStorage.setItem(PREFIX + id, JSON.stringify(stored));
    this.draft = { id, changed };

    const [before, longInput] = [own && this.longInput, hasLongInput ? work.input : undefined];
    this.longInput = longInput;
    if (longInput === before) return;
    try {
      await (longInput === undefined ? del(PREFIX + id) : set(PREFIX + id, longInput));
    } catch (error) {
      this.longInput = undefined;
      throw error;
    }
  }
}
