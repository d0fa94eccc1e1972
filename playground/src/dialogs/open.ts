// The drafts, and the library by mechanism.

import examples from "virtual:library";

import { deleteDraft, type Draft, listDrafts } from "../storage/drafts";
import { button, byId, el, fill, plural } from "../ui/dom";

export interface Opener {
  openExample: (name: string) => unknown;
  openDraft: (draft: Draft) => unknown;
  rename: (draft: Draft, name: string) => unknown;
  deleted: (draft: Draft) => unknown;
}

/** Each library puzzle opens with a line that says what it is. */
function summary(puzzle: string): string {
  return /^\/\/ *(.*)/.exec(puzzle)?.[1] ?? "";
}

/** What tells two drafts of one puzzle apart. */
function contents({ work: { puzzle, input }, hasLongInput }: Draft): string {
  const lines = (text: string): string => plural(text.trimEnd().split("\n").length, "line");
  const start = input.trim().slice(0, 80).replaceAll("\n", " ⏎ ");
  return `${lines(puzzle)} of rules; ${hasLongInput ? "a long input" : start ? `${lines(input)} of input: ${start}` : "no input"}`;
}

export function showOpenDialog(opener: Opener): void {
  const [dialog, search] = [byId<HTMLDialogElement>("open-dialog"), byId<HTMLInputElement>("search")];
  const entry = (name: string, about: string, more: string, open: () => unknown): HTMLElement => {
    const label = el("span", {}, el("strong", {}, name), " ", about, el("span", { class: "faint" }, more));
    const pick = (): unknown => {
      dialog.close();
      return open();
    };
    return el("li", {}, button(label, pick, { class: "entry" }));
  };
  const draftEntry = (draft: Draft): HTMLElement => {
    const { name } = draft.work;
    const item = entry(name, new Date(draft.changed).toLocaleString(), contents(draft), () => opener.openDraft(draft));
    const remove = (): void => {
      if (!confirm(`Delete the draft "${name}" for good?`)) return;
      void deleteDraft(draft);
      opener.deleted(draft);
      list();
      search.focus();
    };
    const rename = (): void => {
      const wanted = prompt("The name of this draft:", name)?.trim().slice(0, 100);
      if (wanted) opener.rename(draft, wanted);
      list();
      search.focus();
    };
    item.append(
      button("Rename", rename, { "aria-label": `Rename the draft ${name}` }),
      button("Delete", remove, { "aria-label": `Delete the draft ${name}` }),
    );
    return item;
  };
  function list(): void {
    const groups = new Map([["Your drafts", listDrafts().map(draftEntry)]]);
    for (const { name, group, mechanism, puzzle } of examples) {
      const item = entry(name, mechanism.replaceAll("`", ""), summary(puzzle), () => opener.openExample(name));
      groups.set(group, [...(groups.get(group) ?? []), item]);
    }
    const words = search.value.toLowerCase().split(/\s+/);
    const sections = [...groups].flatMap(([group, items]) => {
      const found = items.filter((item) =>
        words.every((word) => `${group} ${item.textContent}`.toLowerCase().includes(word)),
      );
      return found.length > 0 ? [el("h3", {}, group), el("ul", {}, ...found)] : [];
    });
    fill(
      byId("entries"),
      ...sections,
      sections.length === 0 && el("p", { class: "faint" }, "Nothing has these words."),
    );
  }
  [search.value, search.oninput] = ["", list];
  search.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    // Otherwise the same key would press the button that gets the focus back.
    event.preventDefault();
    dialog.querySelector<HTMLElement>(".entry")?.click();
  };
  list();
  dialog.showModal();
}
