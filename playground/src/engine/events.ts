// What the engine calls while it works, inside the worker.

import type { FromWorker } from "./protocol";

/** A message for each of a million answers would bury the page. */
const BATCH_MILLISECONDS = 50;

let answers = "";
let lastBatch = -Infinity;
export let panic: string | undefined;

export function send(message: FromWorker): void {
  postMessage(message);
}

export function flush(): void {
  if (answers) send({ news: { answers } });
  answers = "";
  lastBatch = performance.now();
}

export function answered(text: string): void {
  answers += text;
  if (performance.now() - lastBatch > BATCH_MILLISECONDS) flush();
}

export function progressed(memory: number): void {
  flush();
  send({ news: { memory } });
}

export function panicked(message: string): void {
  panic = message;
}
