// From keys, swipes and buttons to the names of a game's keys.

import { button, el } from "../ui/dom";

/** Less is a tap, in pixels. */
const MIN_SWIPE = 24;

const KEYS: Record<string, string> = {
  arrowup: "up",
  arrowdown: "down",
  arrowleft: "left",
  arrowright: "right",
  w: "up",
  s: "down",
  a: "left",
  d: "right",
  u: "undo",
  z: "undo",
  backspace: "undo",
  r: "restart",
  h: "hint",
  c: "next",
  " ": "action",
  x: "action",
  i: "details",
  0: "more",
  n: "next level",
  p: "previous level",
};

export type Press = (key: string) => void;

export function listenForKeys(area: HTMLElement, press: Press): void {
  area.addEventListener("keydown", (event) => {
    const key = /^[1-9]$/.test(event.key) ? event.key : KEYS[event.key.toLowerCase()];
    if (!key || event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "z")) return;
    // Space presses the button that has the focus.
    if (event.key === " " && event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    press(key);
  });
}

export function listenForSwipes(board: HTMLElement, press: Press): void {
  let start: PointerEvent | undefined;
  board.addEventListener("pointerdown", (event) => {
    start = event;
    board.setPointerCapture(event.pointerId);
  });
  // Otherwise a swipe counts as a fling, and the next tap only stops that.
  board.addEventListener("touchmove", (event) => event.touches.length === 1 && event.preventDefault(), {
    passive: false,
  });
  board.addEventListener("pointerup", ({ pointerId, clientX, clientY }) => {
    if (start?.pointerId !== pointerId) return;
    const [right, down] = [clientX - start.clientX, clientY - start.clientY];
    start = undefined;
    if (Math.hypot(right, down) < MIN_SWIPE) return;
    if (Math.abs(right) > Math.abs(down)) press(right > 0 ? "right" : "left");
    else press(down > 0 ? "down" : "up");
  });
}

export function keyButton(label: string, shortcut: string, press: () => void): HTMLButtonElement {
  const key = el("kbd", { "aria-hidden": "true" }, shortcut);
  return button(el("span", {}, key, label), press, { "aria-keyshortcuts": shortcut });
}

export function arrowPad(press: Press): HTMLElement {
  const arrows = Object.entries({ up: "↑", left: "←", down: "↓", right: "→" });
  const buttons = arrows.map(([key, sign]) =>
    button(sign, () => press(key), { class: key, "aria-label": `Move ${key}` }),
  );
  return el("div", { class: "pad" }, ...buttons);
}
