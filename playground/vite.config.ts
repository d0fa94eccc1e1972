import { defineConfig, type Plugin } from "vite";

import { examples } from "./scripts/library.ts";
import { pages } from "./scripts/manual.ts";

/** A module whose default export is some data that is made when the site is built. */
function dataModule(id: string, data: () => unknown): Plugin {
  return {
    name: id,
    resolveId: (wanted) => (wanted === id ? `\0${id}` : null),
    load: (wanted) => (wanted === `\0${id}` ? `export default ${JSON.stringify(data())};` : null),
  };
}

export default defineConfig({
  // Relative addresses, so that the site works below any path.
  base: "./",
  plugins: [dataModule("virtual:library", examples), dataModule("virtual:manual", pages)],
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
});
