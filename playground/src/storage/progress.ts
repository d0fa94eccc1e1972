// How far a player has come in each game. A game is its rules, its settings and its input.

import type { Key, Subject } from "../engine/protocol";
import { tolerantly } from "./records";

const KEY = "gridwright:progress";
/** Each change to a level in the making is a new game, so the oldest games are forgotten. */
const MAX_GAMES = 100;

export interface Progress {
  /** The numbers of the levels. */
  won: number[];
  isFinished?: boolean;
  /** The level that was played last, and the keys that have been pressed in it. */
  level: number;
  keys: Key[];
}

/** FNV-1a. The hash of the browser's own library is not there on a page that is served over plain HTTP. */
export function gameOf({ puzzle, settings, input }: Subject): string {
  const text = [puzzle, ...settings, input].join("\0");
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${text.length}:${hash >>> 0}`;
}

function games(): Map<string, Progress> {
  return (
    tolerantly(() => new Map(JSON.parse(localStorage.getItem(KEY) ?? "[]") as [string, Progress][])) ??
    new Map<string, Progress>()
  );
}

export function loadProgress(game: string): Progress {
  return games().get(game) ?? { won: [], level: 0, keys: [] };
}

export function saveProgress(game: string, progress: Progress): void {
  const all = [...games()].filter(([other]) => other !== game).slice(1 - MAX_GAMES);
  tolerantly(() => localStorage.setItem(KEY, JSON.stringify([...all, [game, progress]])));
}

/** The first level from this one on that has not been won, or this one if all have been. */
export function firstToWin(subject: Subject): number {
  const { won, isFinished } = loadProgress(gameOf(subject));
  let level = subject.case;
  while (!isFinished && won.includes(level)) level++;
  return level;
}
