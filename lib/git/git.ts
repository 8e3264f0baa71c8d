// Starts git processes, and turns their failures into errors that a user can act on.

import { Failure, reasonOf } from "../failure.ts";
import { CapturedStream } from "../process/captured_stream.ts";
import { type Environment, ON_WINDOWS } from "../process/find_program.ts";
import { drain, feed } from "../process/run_program.ts";
import { decodeNames, encodeNames } from "./names.ts";

export interface GitOptions {
  stdin?: string | Uint8Array | ReadableStream<Uint8Array>;
  env?: Environment;
  /** `key=value` settings for this call. */
  config?: readonly string[];
  /** It locks a file in `.git`. A kill of this process's group spares it, or the lock would stay and block the user. */
  takesLock?: boolean;
}

export interface GitResult {
  code: number;
  stdout: Uint8Array;
  stderr: string;
}

/** Git, bound to one folder and environment. */
export class Git {
  constructor(readonly cwd: string, readonly env: Environment, readonly config: readonly string[] = []) {}

  /** Runs git, and leaves the exit code to the caller. */
  async attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    // With no input to write, `output` alone will do, and Deno's streams need not be loaded.
    const running = options.stdin === undefined
      ? this.#start(args, options, (command) => command.output())
      : this.spawn(args, options).output();
    const { code, stdout, stderr } = await running;
    return { code, stdout, stderr: decodeNames(stderr) };
  }

  async run(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const result = await this.attempt(args, options);
    if (result.code !== 0) throw gitFailure(args, result.stderr);
    return result;
  }

  async text(args: readonly string[], options: GitOptions = {}): Promise<string> {
    return decodeNames((await this.run(args, options)).stdout);
  }

  /** The one line that a query prints, or null when git has no answer. */
  async answer(args: readonly string[]): Promise<string | null> {
    const { code, stdout } = await this.attempt(args);
    return code === 0 ? decodeNames(stdout).replace(/\n$/, "") : null;
  }

  /** Hands git's output over as it comes, for output of any size. */
  async stream(args: readonly string[], options: GitOptions & { onChunk(chunk: Uint8Array): void }): Promise<void> {
    const child = this.spawn(args, options);
    const stderr = new CapturedStream(0);
    const [status] = await Promise.all([
      child.status,
      drain(child.stdout.getReader(), options.onChunk),
      drain(child.stderr.getReader(), (chunk) => stderr.add(chunk)),
    ]);
    if (!status.success) throw gitFailure(args, stderr.tail());
  }

  spawn(args: readonly string[], options: GitOptions): Deno.ChildProcess {
    const { stdin } = options;
    const child = this.#start(args, options, (command) => command.spawn());
    if (typeof stdin === "string") feed(child, encodeNames(stdin));
    else if (stdin instanceof Uint8Array) feed(child, stdin);
    else stdin?.pipeTo(child.stdin).catch(() => {});
    return child;
  }

  #start<T>(args: readonly string[], options: GitOptions, run: (command: Deno.Command) => T): T {
    const settings = [...this.config, ...options.config ?? []].flatMap((setting) => ["-c", setting]);
    try {
      return run(
        new Deno.Command("git", {
          args: [...settings, ...args],
          cwd: this.cwd,
          env: options.env ? { ...this.env, ...options.env } : this.env,
          clearEnv: true,
          detached: options.takesLock === true && !ON_WINDOWS,
          stdin: options.stdin === undefined ? "null" : "piped",
          stdout: "piped",
          stderr: "piped",
        }),
      );
    } catch (error) {
      const hint = error instanceof Deno.errors.NotCapable
        ? "Give Deno --allow-run"
        : "Install git 2.32 or later, and put it on the PATH";
      throw new Failure("broken", `Cannot start git: ${reasonOf(error)}`, hint);
    }
  }
}

export function gitFailure(args: readonly string[], stderr: string): Failure {
  const reason = stderr.trim().split(/\s*\n\s*/).slice(-5).join("; ") || "it gave no reason";
  return new Failure("broken", `git ${args[0]} failed: ${reason}`, "Fix what git reports, then run this again");
}
