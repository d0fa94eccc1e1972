// The messages between the page and a worker. Their types are made from `engine/src/messages.rs`.

import type { Outcome, Report, Requests } from "../../engine/bindings/engine";

export type * from "../../engine/bindings/engine";

/** The names of the input and of a setting in reports. */
export const INPUT = "input";
export const SETTINGS = "--set";

export type Params<K extends keyof Requests> = Requests[K][0];
export type Value<K extends keyof Requests> = Requests[K][1];
export type Cell = Params<"paint">["cells"][number];

/** The number of a case, and what one query has printed for it. */
export type Answer = [number: number, text: string];

/** While a request is being answered: the memory that it has taken, or more of its answers. */
export type News = { memory: number } | { answers: Answer[] };

/** The end of a request. `memory` is all that the worker holds. */
export type Reply = ({ memory: number } & Outcome<unknown>) | { crash: Report };

export interface Request {
  name: keyof Requests;
  params: object;
}

export type ToWorker = { module: WebAssembly.Module } | { request: Request };
export type FromWorker = { news: News } | { reply: Reply };
