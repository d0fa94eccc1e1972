// Files on the user's own machine.

import { el } from "../ui/dom";

const MAX_BYTES = 64 << 20;

export function save(name: string, text: string, type: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  el("a", { href, download: name }).click();
  // The download reads it some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function chooseFile(onChosen: (file: File) => void): void {
  const chooser = el("input", { type: "file" });
  chooser.addEventListener("change", () => chooser.files?.[0] && onChosen(chooser.files[0]));
  chooser.click();
}

/** Reads UTF-8, or UTF-16 with a byte order mark, as the command does. Fails with a message for the user. */
export function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    if (file.size > MAX_BYTES) return reject(new Error(`${file.name} has over 64 MiB, which is the limit here.`));
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/\r\n?/g, "\n"));
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsText(file);
  });
}
