// What each entry of the tab's history has open, where its address does not say. It outlasts a reload.

import { tolerantly } from "./records";

export interface Entry {
  draft?: string;
  isFirstExample?: boolean;
  /** What was on the screen. */
  panel?: string;
  case?: number;
}

export function currentEntry(): Entry {
  return (history.state as Entry | null) ?? {};
}

export function recordEntry(how: "push" | "replace", entry: Entry, fragment = ""): void {
  history[`${how}State`](entry, "", location.pathname + location.search + fragment);
}

/** A browser refuses this if it is done very often. */
export function noteInEntry(part: Entry): void {
  tolerantly(() => history.replaceState({ ...currentEntry(), ...part }, ""));
}
