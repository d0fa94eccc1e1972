// Serves `dist/` below a path, and starts the system's Chromium.

import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

import { type Browser, chromium } from "playwright-core";
import sirv from "sirv";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DIST = join(ROOT, "playground/dist");
const PATH = "/some/path/";

export interface Site {
  browser: Browser;
  url: string;
  close: () => Promise<void>;
}

/** The program that an environment variable names, or else the first of these on the path. */
export function executable(variable: string, names: string[]): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = process.env[variable] ?? names.flatMap((name) => folders.map((it) => join(it, name))).find(existsSync);
  if (!found) throw new Error(`Install ${names[0]}, or set ${variable} to its path.`);
  return found;
}

export async function openSite(): Promise<Site> {
  const executablePath = executable("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  const browser = await chromium.launch({ executablePath });
  const files = sirv(DIST);
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(PATH)) return void response.writeHead(404).end();
    request.url = request.url.slice(PATH.length - 1);
    files(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = async (): Promise<void> => {
    await browser.close();
    server.close();
  };
  return { browser, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`, close };
}

export function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}
