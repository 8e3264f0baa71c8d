// What every command is given: the environment, the home folder, the repository, and the way to print a result.

import { resolve } from "pathe";
import { isFolder } from "../disk.ts";
import { Failure } from "../failure.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { printable } from "../printable.ts";
import { CapturedStream } from "../process/captured_stream.ts";
import type { Environment } from "../process/find_program.ts";
import { userHome } from "../process/user_home.ts";
import { openAndStartScan, type OpenRepository } from "../snapshot/open_repository.ts";
import { Activity } from "./activity.ts";
import { withoutCatching } from "./interruption.ts";
import { type Line, Stream } from "./terminal.ts";

export const EXIT = { done: 0, problems: 1, invalid: 1, usage: 2, stale: 3, broken: 4 } as const;

export interface OutputFlags {
  json?: boolean;
  format?: string;
}

export interface Result {
  json: { next: string; warnings?: readonly string[]; [key: string]: unknown };
  text(): Line[];
  /** review-fix-loop has this command, so a pipe gets JSON, as it did there. */
  pipesJson?: boolean;
}

/** One run of the program: its surroundings, and the only way to the terminal. */
export class Session {
  readonly env: Environment = Deno.env.toObject();
  readonly out = new Stream(Deno.stdout, this.env);
  readonly err = new Stream(Deno.stderr, this.env);
  readonly activity = new Activity(this.err);
  readonly #opened = new Map<string | undefined, Promise<OpenRepository>>();

  /** A path from the command line, made absolute. */
  path(given: string): string {
    return resolve(Deno.cwd(), given);
  }

  /** The user's own home folder. */
  get user(): string | undefined {
    return userHome(this.env) || undefined;
  }

  requireHome(): string {
    if (!this.home) throw new Failure("usage", "There is no home folder to keep this in", "Set REREVIEW_HOME");
    return this.home;
  }

  /** The folder in which rereview keeps its state. */
  get home(): string | undefined {
    const { user, env } = this;
    // On Windows, an earlier release kept its state below `HOME`.
    const parent = env.HOME && env.HOME !== user && isFolder(`${env.HOME}/.rereview`) ? env.HOME : user;
    const home = env.REREVIEW_HOME?.replace(/^~(?=\/|$)/, user ?? "~") || (parent && `${parent}/.rereview`);
    return home ? this.path(home) : undefined;
  }

  async repository(repo: string | undefined): Promise<Repository> {
    return await openRepository(this.#folder(repo), { env: this.env, named: repo !== undefined });
  }

  /** Opens the repository and starts its scan, once. */
  async openRepository(repo: string | undefined): Promise<OpenRepository> {
    let opening = this.#opened.get(repo);
    if (!opening) {
      opening = openAndStartScan(this.#folder(repo), { env: this.env, named: repo !== undefined });
      this.#opened.set(repo, opening);
    }
    return await opening;
  }

  #folder(repo: string | undefined): string {
    if (repo === undefined) return Deno.cwd();
    if (isFolder(repo)) return Deno.realPathSync(repo);
    throw new Failure("usage", `${repo} is not a folder`, "Give --repo a folder inside a git worktree");
  }

  /** Standard input as text. Undefined when it is over `maxBytes`. */
  async input(maxBytes: number): Promise<string | undefined> {
    const captured = new CapturedStream(maxBytes);
    for await (const chunk of Deno.stdin.readable) {
      captured.add(chunk);
      if (captured.truncated) return undefined;
    }
    return captured.text();
  }

  /** A line on stderr about work under way. */
  progress = (text: string): void => this.err.lines([[["dim", text]]]);

  /** Puts a question to the user. Undefined where there is no terminal to ask on. */
  get askForText(): ((question: string) => string) | undefined {
    if (!Deno.stdin.isTerminal() || !this.err.isTerminal) return undefined;
    return (question) => {
      this.activity.showHeld();
      this.err.write(`${printable(question)} `);
      const typed = new Uint8Array(1024);
      const length = withoutCatching(() => Deno.stdin.readSync(typed)) ?? 0;
      // Ctrl-D is not echoed, so what follows would start on the question's line.
      if (length === 0) this.err.write("\n");
      return new TextDecoder().decode(typed.subarray(0, length)).trim();
    };
  }

  /** Like `askForText`, for a yes or a no. */
  get ask(): ((question: string) => boolean) | undefined {
    const { askForText } = this;
    return askForText && ((question) => /^y(es)?$/i.test(askForText(`${question} [y/N]`)));
  }

  warn(warnings: readonly string[]): void {
    this.err.lines(warnings.map((warning) => [["yellow", "warning: "], warning]));
  }

  print(flags: OutputFlags, { json, text, pipesJson }: Result): void {
    this.activity.finish();
    this.warn(json.warnings ?? []);
    const usualFormat = pipesJson && !this.out.isTerminal ? "json" : "text";
    if (flags.json || (flags.format ?? usualFormat) === "json") this.out.json(json);
    else this.out.lines([...text(), nextLine(json.next)]);
  }
}

export function nextLine(next: string): Line {
  return [["bold", "Next: "], next];
}
