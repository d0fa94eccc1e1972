// What the engine calls while it works, inside the worker.

import type { Answer, FromWorker } from "./protocol";

/** A message for each of a million answers would bury the page. */
const BATCH_MILLISECONDS = 50;

let answers: Answer[] = [];
let lastBatch = -Infinity;
export let panic: string | undefined;

export function send(message: FromWorker): void {
  postMessage(message);
}

export function flush(): void {
  if (answers.length > 0) send({ news: { answers } });
  answers = [];
  lastBatch = performance.now();
}

export function answered(number: number, text: string): void {
  answers.push([number, text]);
  if (performance.now() - lastBatch > BATCH_MILLISECONDS) flush();
}

export function progressed(memory: number): void {
  flush();
  send({ news: { memory } });
}

export function panicked(message: string): void {
  panic = message;
}
