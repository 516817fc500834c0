// Usage: node srt.mjs LIBRARY SETTINGS COMMAND
//
// Runs a shell command under Anthropic's sandbox-runtime. Its own command line
// will not do: that exits 0 when SIGTERM ends the command, which would pass a
// gate, and it cannot leave the network to a namespace of the runner's.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { pathToFileURL } from "node:url";

// The runner shows the end of what is written here, which a stack would fill.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

/** @type {string[]} */
const [library, settingsFile, command] = process.argv.slice(2);
/** @type {typeof import("@anthropic-ai/sandbox-runtime")} */
const { SandboxManager, FilesystemConfigSchema } = await import(pathToFileURL(library).href);
/** @type {import("@anthropic-ai/sandbox-runtime").SandboxRuntimeConfig} */
const settings = JSON.parse(readFileSync(settingsFile, "utf8"));

// A release that does not understand these rules must not run without them.
FilesystemConfigSchema.parse(settings.filesystem);
await SandboxManager.initialize(settings);
const child = spawn(await SandboxManager.wrapWithSandbox(command), { shell: true, stdio: "inherit" });
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
