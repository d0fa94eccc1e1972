// Compiles the engine to WebAssembly, and writes its bindings into `engine/bindings`.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const cwd = fileURLToPath(new URL("..", import.meta.url));

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function cargo(command: string, words: string[], env: NodeJS.ProcessEnv = process.env): void {
  const all = [command, "--locked", "--target-dir", "target", ...words];
  if (spawnSync("cargo", all, { cwd, env, stdio: "inherit" }).status !== 0) fail(`\`cargo ${command}\` failed.`);
}

if (spawnSync("cargo", ["--version"]).error) fail("The playground needs Rust: see https://rustup.rs.");
const standardLibrary = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET], { cwd }).toString();
if (!existsSync(standardLibrary.trim()))
  fail(`The playground needs one more target: run \`rustup target add ${TARGET}\`.`);

const flags = [
  // Every browser that has `CompressionStream` has this too.
  "-Ctarget-feature=+simd128",
  // Inlining less keeps the download small. The functions that inner loops need are marked to be inlined always.
  "-Cllvm-args=-inline-threshold=60",
  "-Cllvm-args=-inlinehint-threshold=150",
  // A published page must not tell where it was built.
  `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
  `--remap-path-prefix=${join(cwd, "..")}=gridwright`,
];
const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
cargo("build", ["--release", "--target", TARGET, "--package", "gridwright-engine"], env);
const module = `target/${TARGET}/release/gridwright_engine.wasm`;
cargo("run", ["--package", "gridwright-bindgen", "--example", "bindgen", "--", module, "engine/bindings"]);

// The first level of Binaryen's passes gives the smallest download. The higher ones make code that compresses less well.
const [engine, optimiser] = ["engine/bindings/engine_bg.wasm", "node_modules/binaryen/bin/wasm-opt"];
const features = ["simd", "bulk-memory", "nontrapping-float-to-int", "sign-ext", "reference-types", "multivalue"];
const words = [optimiser, "-O1", ...features.map((name) => `--enable-${name}`), engine, "--output", engine];
execFileSync(process.execPath, words, { cwd, stdio: "inherit" });
