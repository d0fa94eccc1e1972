// Light or dark: the system's choice, until the user makes one.

import { tolerantly } from "../storage/records";

const KEY = "gridwright:theme";

export function offerThemes(toggle: HTMLElement): void {
  const root = document.documentElement;
  toggle.addEventListener("click", () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    tolerantly(() => localStorage.setItem(KEY, isDark ? "light" : "dark"));
  });
  tolerantly(() => (root.dataset.theme = localStorage.getItem(KEY) ?? ""));
}
