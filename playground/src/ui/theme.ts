// Light or dark: the system's choice, until the user makes one.

const KEY = "gridwright:theme";

export function offerThemes(toggle: HTMLElement): void {
  const root = document.documentElement;
  toggle.addEventListener("click", () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    tolerate(() => localStorage.setItem(KEY, isDark ? "light" : "dark"));
  });
  tolerate(() => (root.dataset.theme = localStorage.getItem(KEY) ?? ""));
}

function tolerate(useStorage: () => unknown): void {
  try {
    useStorage();
  } catch {
    // Where storage is forbidden, the choice lasts until the page is closed.
  }
}
