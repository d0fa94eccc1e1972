// A narrow screen shows one of the three panes at a time.

import { byId } from "./dom";

export type ViewName = "rules" | "input" | "results";

export function showView(name: ViewName): void {
  document.body.dataset.view = name;
  for (const button of byId("views").querySelectorAll("button")) button.ariaPressed = String(button.value === name);
}

export function offerViews(): void {
  for (const button of byId("views").querySelectorAll("button")) {
    button.addEventListener("click", () => showView(button.value as ViewName));
  }
}
