// Runs a gate's or an agent's program with a deadline and capped output, and leaves none of its processes behind.

import { reasonOf } from "../failure.ts";
import { CapturedStream } from "./captured_stream.ts";
import { type Environment, findCommand, ON_WINDOWS } from "./find_program.ts";
import { after } from "./timer.ts";
import { watch } from "./watchdog.ts";

/** How long a process group gets to wind down before it is killed. */
const GRACE_MS = 1000;

export interface ProgramOptions {
  cwd: string;
  /** The child's whole environment. */
  env: Environment;
  timeoutMs: number;
  /** Per stream. The end of longer output is still kept. */
  outputCap: number;
  stdin?: string;
  signal?: AbortSignal;
}

export type Ending =
  | { kind: "exited"; code: number }
  | { kind: "signalled"; signal: string; number: number }
  | { kind: "timed-out" }
  | { kind: "interrupted" }
  | { kind: "not-started"; reason: string };

export interface ProgramRun {
  ending: Ending;
  stdout: CapturedStream;
  stderr: CapturedStream;
}

/** Runs one of the user's programs in a process group of its own, so that a deadline ends its children too. */
export async function runProgram(argv: readonly string[], options: ProgramOptions): Promise<ProgramRun> {
  const output = { stdout: new CapturedStream(options.outputCap), stderr: new CapturedStream(options.outputCap) };
  if (options.signal?.aborted) return { ...output, ending: { kind: "interrupted" } };
  const child = spawn(argv, options);
  if (typeof child === "string") return { ...output, ending: { kind: "not-started", reason: child } };

  const unwatch = watch(child.pid);
  let cutShort: Ending | undefined;
  let cancelKill: (() => void) | undefined;
  const stop = (ending: Ending) => {
    cutShort ??= ending;
    signalGroup(child, "SIGTERM");
    cancelKill ??= after(GRACE_MS, () => signalGroup(child, "SIGKILL"));
  };
  const interrupt = () => stop({ kind: "interrupted" });
  const cancelDeadline = after(options.timeoutMs, () => stop({ kind: "timed-out" }));
  options.signal?.addEventListener("abort", interrupt);

  const readers = [child.stdout.getReader(), child.stderr.getReader()] as const;
  const drained = Promise.all([
    drain(readers[0], (chunk) => output.stdout.add(chunk)),
    drain(readers[1], (chunk) => output.stderr.add(chunk)),
  ]);
  if (options.stdin !== undefined) feed(child, options.stdin);
  const status = await child.status;
  cancelDeadline();
  cancelKill?.();
  if (cutShort) signalGroup(child, "SIGKILL");

  // A background child that inherited the pipes would keep them open for ever.
  const cancelSweep = after(GRACE_MS, () => {
    signalGroup(child, "SIGKILL");
    for (const reader of readers) reader.cancel();
  });
  await drained;
  await unwatch();
  cancelSweep();
  cancelKill?.();
  options.signal?.removeEventListener("abort", interrupt);

  return { ...output, ending: cutShort ?? endingOf(status) };
}

function endingOf({ signal, code }: Deno.CommandStatus): Ending {
  // Deno reports a death by signal as 128 plus the signal's number.
  return signal ? { kind: "signalled", signal, number: code - 128 } : { kind: "exited", code };
}

/** Returns the child, or why it could not start. */
function spawn(argv: readonly string[], options: ProgramOptions): Deno.ChildProcess | string {
  const [name = ""] = argv;
  const [program, ...args] = findCommand(argv, options) ?? [];
  if (!program) return `"${name}" was not found, or is not executable`;
  try {
    return new Deno.Command(program, {
      args,
      cwd: options.cwd,
      env: options.env,
      clearEnv: true,
      detached: !ON_WINDOWS,
      stdin: options.stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) return `Deno may not run "${name}"; give it an unscoped --allow-run`;
    return reasonOf(error);
  }
}

export async function drain(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  take: (chunk: Uint8Array) => void,
): Promise<void> {
  while (true) {
    const { done, value } = await reader.read();
    if (done) return;
    take(value);
  }
}

/** A child may exit without reading its input; its exit code says why, so a failed write is ignored. */
export function feed(child: Deno.ChildProcess, input: string | Uint8Array): void {
  const writer = child.stdin.getWriter();
  const bytes = typeof input === "string" ? new TextEncoder().encode(input) : input;
  writer.write(bytes).then(() => writer.close()).catch(() => {});
}

function signalGroup(child: Deno.ChildProcess, signal: "SIGTERM" | "SIGKILL"): void {
  try {
    if (ON_WINDOWS) new Deno.Command("taskkill", { args: ["/pid", String(child.pid), "/t", "/f"] }).outputSync();
    else Deno.kill(-child.pid, signal);
  } catch {
    // The group has already gone.
  }
}
