import type { Subject, Test } from "./engine/protocol";

/** An input with the settings that go with it. */
export interface Input {
  input: string;
  /** One `name = value` a line. */
  settings: string;
  /** Whether the settings came with a test's input, so that they leave with it. */
  hasTestSettings?: boolean;
}

/** What a draft, a link and a saved page hold. Those are stored, so a field may be added but never changed. */
export interface Work extends Input {
  /** Without `.puzzle`. */
  name: string;
  puzzle: string;
}

export const DEFAULT_MEMORY = 2 ** 30;

/** `undefined` unless it has the shape of a work. */
export function workFrom(stored: unknown): Work | undefined {
  const { name, puzzle, input, settings, hasTestSettings } = Object(stored) as Record<string, unknown>;
  const isWhole =
    typeof name === "string" && typeof puzzle === "string" && typeof input === "string" && typeof settings === "string";
  return isWhole ? { name, puzzle, input, settings, hasTestSettings: hasTestSettings === true } : undefined;
}

export function inputOf({ input, settings }: Test): Input {
  return { input: input ?? "", settings: settings.join("\n"), hasTestSettings: settings.length > 0 };
}

export function fileName(work: Work): string {
  return `${work.name.trim() || "untitled"}.puzzle`;
}

export function subjectOf(work: Work, number: number, memory: number): Subject {
  const settings = work.settings.split("\n").filter((line) => line.trim());
  return { name: fileName(work), puzzle: work.puzzle, settings, input: work.input, case: number, memory };
}

/** Whether two subjects differ in nothing but their case. */
export function isSameRun(a: Subject, b: Subject | undefined): boolean {
  const parts = ["name", "puzzle", "input", "memory"] as const;
  return parts.every((part) => a[part] === b?.[part]) && String(a.settings) === String(b?.settings);
}

export function isSameCase(a: Subject, b: Subject | undefined): boolean {
  return a.case === b?.case && isSameRun(a, b);
}
