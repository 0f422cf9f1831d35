#!/usr/bin/env node
// The npm package's command. It runs the binary from the one optional dependency that suits this machine.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const platform = `${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function binary() {
  const file = process.platform === "win32" ? "hotshard.exe" : "hotshard";
  try {
    return createRequire(import.meta.url).resolve(`@hotshard/${platform}/${file}`);
  } catch {
    return fail(
      `@hotshard/${platform}, which holds the command, is not installed\n` +
        "  fix: install hotshard again without --omit=optional or, if it has no such package, build it with cargo",
    );
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
// Ctrl-C reaches the child by itself. A second one would stop a search before it gave its best so far.
process.on("SIGINT", () => {});
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
