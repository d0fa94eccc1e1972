import type { Subject } from "./engine/protocol";

/** What a draft, a link and a saved page hold. Those are stored, so a field may be added but never changed. */
export interface Work {
  /** Without `.puzzle`. */
  name: string;
  puzzle: string;
  input: string;
  /** One `name = value` a line. */
  settings: string;
}

export const DEFAULT_MEMORY = 2 ** 30;

/** `undefined` unless it has the shape of a work. */
export function workFrom(stored: unknown): Work | undefined {
  const { name, puzzle, input, settings } = Object(stored) as Record<string, unknown>;
  const isWhole =
    typeof name === "string" && typeof puzzle === "string" && typeof input === "string" && typeof settings === "string";
  return isWhole ? { name, puzzle, input, settings } : undefined;
}

export function fileName(work: Work): string {
  return `${work.name.trim() || "untitled"}.puzzle`;
}

export function subjectOf(work: Work, number: number, memory: number): Subject {
  const settings = work.settings.split("\n").filter((line) => line.trim());
  return { name: fileName(work), puzzle: work.puzzle, settings, input: work.input, case: number, memory };
}
