import { defineConfig } from "vite";

import { library } from "./scripts/library.ts";

export default defineConfig({
  // Relative addresses, so that the site works below any path.
  base: "./",
  plugins: [library()],
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
});
