// From keys, swipes and buttons to a game's keys.

import type { Key } from "../engine/protocol";
import { button, el } from "../ui/dom";
import { pointOnBoard } from "../ui/picture";

/** Less is a tap, in pixels. */
const MIN_SWIPE = 24;

/** A key of the game, a turn to another level, or a point of the board's picture. */
export type Command = Key | "next level" | "previous level" | DOMPoint;

const KEYS: Record<string, Command> = {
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

export type Press = (command: Command) => void;

/** Whether a key that is pressed on this element is meant for it, and not for the game. */
function takesKey(target: EventTarget | null, key: string): boolean {
  if (!(target instanceof Element)) return false;
  const isInField = target.closest("input, textarea, select, [contenteditable], dialog, [role=separator]");
  const pressesIt = key === " " && target.closest("button, summary");
  return Boolean(isInField ?? (pressesIt || (key.startsWith("Arrow") && target.closest("[role=tablist]"))));
}

/** The keys work wherever the focus is, for as long as the game is on the screen. */
export function listenForKeys(game: HTMLElement, press: Press): void {
  addEventListener("keydown", (event) => {
    const key = /^[1-9]$/.test(event.key) ? { number: Number(event.key) } : KEYS[event.key.toLowerCase()];
    if (!key || event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "z")) return;
    if (!game.offsetParent || takesKey(event.target, event.key)) return;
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
    if (Math.hypot(right, down) < MIN_SWIPE) {
      const point = pointOnBoard(board.firstElementChild, clientX, clientY);
      return point && press(point);
    }
    if (Math.abs(right) > Math.abs(down)) press(right > 0 ? "right" : "left");
    else press(down > 0 ? "down" : "up");
  });
}

export function keyButton(label: string, shortcut: string, press: () => void): HTMLButtonElement {
  const key = el("kbd", { "aria-hidden": "true" }, shortcut);
  return button(el("span", {}, key, label), press, { "aria-keyshortcuts": shortcut });
}

export function arrowPad(press: Press): HTMLElement {
  const arrows = [
    ["up", "↑"],
    ["left", "←"],
    ["down", "↓"],
    ["right", "→"],
  ] as const;
  const buttons = arrows.map(([key, sign]) =>
    button(sign, () => press(key), { class: key, "aria-label": `Move ${key}` }),
  );
  return el("div", { class: "pad" }, ...buttons);
}
