// Drafts, each with the inputs that it has had before.

import type { Work } from "../work";
import {
  deleteRecord,
  listRecords,
  longInputOf,
  readRecord,
  type Stored,
  wholeWork,
  writeLongInput,
  writeRecord,
} from "./records";

const DRAFT = "gridwright:draft:";
const EARLIER = "gridwright:earlier:";
const MAX_EARLIER_INPUTS = 50;

export interface Draft extends Stored {
  id: string;
}

/** The newest first. */
export function listDrafts(): Draft[] {
  return listRecords(DRAFT).map((stored) => ({ ...stored, id: stored.key.slice(DRAFT.length) }));
}

/** The newest first. The name of each one's work says what replaced it. */
function earlierInputs(id: string): Stored[] {
  return listRecords(`${EARLIER}${id}:`);
}

export async function deleteDraft(draft: Draft): Promise<void> {
  await Promise.all([draft, ...earlierInputs(draft.id)].map(deleteRecord));
}

export function renameDraft(draft: Draft, name: string): void {
  writeRecord({ ...draft, work: { ...draft.work, name } });
}

/** Keeps one work as it changes. It becomes a draft of its own with the first change. */
export class DraftKeeper {
  /** The input that IndexedDB has for this draft. */
  private longInput?: string;

  constructor(private draft?: Pick<Draft, "id" | "changed">) {}

  static async resume(draft: Draft): Promise<[DraftKeeper, Work]> {
    const [keeper, work] = [new DraftKeeper(draft), await wholeWork(draft)];
    keeper.longInput = longInputOf(work);
    return [keeper, work];
  }

  get id(): string | undefined {
    return this.draft?.id;
  }

  get earlierInputs(): Stored[] {
    return this.draft ? earlierInputs(this.draft.id) : [];
  }

  /** Fails if storage is full or forbidden. */
  async keep(work: Work): Promise<void> {
    // If another tab has changed the draft meanwhile, both versions are kept.
    const own =
      this.draft && readRecord(DRAFT + this.draft.id)?.changed === this.draft.changed ? this.draft : undefined;
    const id = own?.id ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
    const [changed, longInput] = [Math.max(Date.now(), (own?.changed ?? 0) + 1), longInputOf(work)];
    writeRecord({ key: DRAFT + id, changed, work, hasLongInput: longInput !== undefined });
    // Otherwise a browser may clear the storage of a site that has not been visited for a while.
    if (!own) void (navigator.storage as StorageManager | undefined)?.persist();
    this.draft = { id, changed };

    const before = own && this.longInput;
    this.longInput = longInput;
    if (longInput === before) return;
    try {
      await writeLongInput(DRAFT + id, longInput);
    } catch (error) {
      this.longInput = undefined;
      throw error;
    }
  }

  /** Keeps the input of a work that is about to lose it, and fails if it cannot. The work must have been kept. */
  async keepEarlier(before: Work, cause: string): Promise<void> {
    const [work, longInput] = [{ ...before, name: cause, puzzle: "" }, longInputOf(before)];
    const isSame = (other: Stored): boolean => other.work.input === work.input && other.work.settings === work.settings;
    const others = this.earlierInputs;
    const changed = Math.max(Date.now(), (others[0]?.changed ?? 0) + 1);
    const key = `${EARLIER}${this.id}:${changed}`;
    writeRecord({ key, changed, work, hasLongInput: longInput !== undefined });
    const writing = longInput === undefined ? undefined : writeLongInput(key, longInput);
    const dropped = others.filter((other, index) => isSame(other) || index + 1 >= MAX_EARLIER_INPUTS);
    await Promise.all([writing, ...dropped.map(deleteRecord)]);
  }
}
