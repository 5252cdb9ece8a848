#!/usr/bin/env node
// Starts the binary from the one platform package that npm has installed beside this one.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { name, optionalDependencies } = require("./package.json");

const isWindows = process.platform === "win32";
const platformPackage = `${name}-${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function findBinary() {
  try {
    return require.resolve(`${platformPackage}/apilens${isWindows ? ".exe" : ""}`);
  } catch {
    const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
    return fail(
      platformPackage in optionalDependencies && !isMusl
        ? `${platformPackage} is missing; install ${name} again, without --omit=optional`
        : `${name} has no binary for ${process.platform} on ${process.arch}${isMusl ? " with musl" : ""}; build apilens with Cargo`,
    );
  }
}

const binary = findBinary();
const args = process.argv.slice(2);

if (process.execve && !isWindows) {
  // Node then holds no memory for as long as the server runs.
  process.execve(binary, [binary, ...args], process.env);
} else {
  const child = spawn(binary, args, { stdio: "inherit" });
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  // On Windows the console tells the child itself, and `kill` would cut its shutdown short.
  for (const signal of signals) process.on(signal, () => isWindows || child.kill(signal));
  child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
