// A link's fragment is `#edit=1.DATA` or `#play=1.DATA`: the format's version, and gzipped JSON in base64url.
// Links are out in the world, so every later release must read version 1.

import { type Work, workFrom } from "../work";
import { fromBase64, gunzip, gzip, toBase64 } from "./bytes";

const VERSION = "1";
const MAX_BYTES = 64 << 20;
const DAMAGED = "This link is damaged, or a part of it is missing. Ask for it again, or for a saved page.";

export interface Link {
  work: Work;
  /** Counted from 1. */
  case: number;
  plays: boolean;
}

export async function encodeLink({ work, case: number, plays }: Link): Promise<string> {
  const data = await toBase64(await gzip(new Blob([JSON.stringify({ ...work, case: number })])));
  return `#${plays ? "play" : "edit"}=${VERSION}.${data.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Fails with a message for the user. */
export async function decodeLink(fragment: string): Promise<Link> {
  // Mail and chat break long lines, escape signs, and take in the punctuation after a link.
  const tidy = fragment.replace(/%(20|0A|0D)/gi, "").replace(/%3D/i, "=");
  const [, mode, version, data = ""] = /^#(edit|play)=(\d+)\.([\w-]*)/.exec(tidy) ?? [];
  if (version && version !== VERSION) throw new Error("This link is from a newer playground than this one.");
  try {
    const json = await gunzip(fromBase64(data.replaceAll("-", "+").replaceAll("_", "/")), MAX_BYTES);
    const stored = JSON.parse(await json.text()) as { case?: unknown };
    const [work, number] = [workFrom(stored), Number(stored.case)];
    if (work) return { work, case: Number.isSafeInteger(number) && number > 0 ? number : 1, plays: mode === "play" };
  } catch (error) {
    if (error instanceof RangeError)
      throw new Error("This link holds over 64 MiB, which is the limit.", { cause: error });
  }
  throw new Error(DAMAGED);
}
