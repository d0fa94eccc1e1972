// The bars between the panes, which are dragged or moved with the arrow keys.

import { tolerantly } from "../storage/records";

const [LEAST, MOST, STEP] = [10, 90, 5];
const STEPS: Record<string, number> = { ArrowLeft: -STEP, ArrowUp: -STEP, ArrowRight: STEP, ArrowDown: STEP };

/** The bar's `aria-valuenow` is the share of the pane before it, in percent, and its id names that share in the styles. */
export function offerSplitter(bar: HTMLElement, area: HTMLElement): void {
  const key = `gridwright:${bar.id}`;
  const moveTo = (wanted: number): void => {
    bar.ariaValueNow = String(Math.round(Math.max(LEAST, Math.min(MOST, wanted))));
    area.style.setProperty(`--${bar.id}`, `${bar.ariaValueNow}%`);
  };
  const keep = (): void => tolerantly(() => localStorage.setItem(key, bar.ariaValueNow ?? ""));
  moveTo(Number(tolerantly(() => localStorage.getItem(key))) || Number(bar.ariaValueNow));
  bar.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    bar.setPointerCapture(event.pointerId);
  });
  bar.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (!bar.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = area.getBoundingClientRect();
    moveTo(100 * (bar.ariaOrientation === "vertical" ? (clientX - left) / width : (clientY - top) / height));
  });
  bar.addEventListener("lostpointercapture", keep);
  bar.addEventListener("keydown", ({ key }) => {
    moveTo(Number(bar.ariaValueNow) + (STEPS[key] ?? 0));
    keep();
  });
}
