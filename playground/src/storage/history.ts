// What each entry of the tab's history has open, where its address does not say. It outlasts a reload.

export interface Entry {
  draft?: string;
  isFirstExample?: boolean;
}

export function currentEntry(): Entry {
  return (history.state as Entry | null) ?? {};
}

export function recordEntry(how: "push" | "replace", entry: Entry, fragment = ""): void {
  history[`${how}State`](entry, "", location.pathname + location.search + fragment);
}
