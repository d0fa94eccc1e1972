import { button, byId, el, fill } from "./dom";

let isAboutText = false;

/** Shows a message above the page, until it is dismissed or replaced. */
export function notify(message?: string): void {
  const content = message ? [el("p", {}, message), button("Dismiss", () => notify())] : [];
  fill(byId("notice"), ...content);
  isAboutText = false;
}

/** The same for a message that the next change may make untrue. */
export function notifyUntilChange(message: string): void {
  notify(message);
  isAboutText = true;
}

export function noteChange(): void {
  if (isAboutText) notify();
}
