// The menu of other inputs: those of the file's tests, and those that the draft has had before.

import type { Test } from "../engine/protocol";
import { wholeWork } from "../storage/records";
import { inputOf } from "../work";
import type { Workspace } from "../workspace";
import { el, fill } from "./dom";
import { notify } from "./notice";

export function offerInputs(menu: HTMLSelectElement, workspace: Workspace, all: Test[]): void {
  const [tests, earlier] = [all.filter(({ input }) => input !== null), workspace.earlierInputs];
  const when = (time: number): string => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const options = earlier.map(({ work, changed }) => el("option", {}, `Before ${work.name}, ${when(changed)}`));
  const picked = menu.selectedIndex;
  fill(
    menu,
    el("option", {}, earlier.length > 0 ? "Examples, earlier" : "Examples"),
    ...tests.map(({ name }) => el("option", {}, name)),
    earlier.length > 0 && el("optgroup", { label: "Your earlier inputs" }, ...options),
  ).hidden = tests.length + earlier.length === 0;
  // The arrow keys must go on from the test that they have reached.
  menu.selectedIndex = tests[picked - 1]?.input === workspace.work.input ? picked : 0;
  menu.onchange = async () => {
    const [test, stored] = [tests[menu.selectedIndex - 1], earlier[menu.selectedIndex - 1 - tests.length]];
    if (test) return workspace.replaceInput(inputOf(test), "an example", true);
    if (!stored) return;
    try {
      const { input, settings, hasTestSettings } = await wholeWork(stored);
      workspace.replaceInput({ input, settings, hasTestSettings }, "going back");
    } catch {
      notify("The browser's storage cannot be read just now.");
    }
  };
}
