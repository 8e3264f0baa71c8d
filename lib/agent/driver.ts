// What every way of calling an agent shares: the call, the answer, running the program, and reading what it prints.

import * as v from "valibot";
import type { Role } from "../config/settings.ts";
import { isFile } from "../disk.ts";
import type { Environment } from "../process/find_program.ts";
import { type ProgramRun, runProgram } from "../process/run_program.ts";
import { LIMITS, MIB } from "../limits.ts";
import { hintForLongPrompt } from "./long_prompt.ts";

/** The hint for a failure that may well not happen twice. */
export const TRY_AGAIN = "Run this again";

/** What is left of such a reply can be valid JSON that lacks the findings, so it is never read. */
export const CUT_SHORT: CallError = {
  error: "Its reply was cut short, so it does not count",
  hint: "Raise the model's limit on output, or choose another model",
};

export interface AgentCall {
  role: Role;
  /** Complete: the instructions, and the packet as text. */
  prompt: string;
  /** A JSON Schema of the reply, with no `$schema` key. */
  schema: Record<string, unknown>;
  packet: object;
}

export interface CallContext {
  /** Where the agent runs. */
  root: string;
  /** The user's worktree, of which `root` is a checkout. Undefined when `root` is an empty folder. */
  worktree: string | undefined;
  env: Environment;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Undefined for the CLI's own default. */
  model?: string;
}

export interface CallUsage {
  costUsd?: number;
  tokens?: number;
}

export interface CallError {
  /** The real reason, in the agent's own words where it gave any. */
  error: string;
  /** What the user does about it, before running the command again. */
  hint: string;
}

/** `text` is what the model wrote, which should be JSON. */
export type AgentAnswer = CallUsage & ({ text: string } | CallError);

/** Makes one headless call to one kind of agent, in a fresh process. */
export type Driver = (call: AgentCall, context: CallContext) => Promise<AgentAnswer>;

export function mayWrite(role: Role): boolean {
  return role === "producer";
}

/** The analyst and the summarizer work from their prompt alone. */
export function needsRepository(role: Role): boolean {
  return role !== "analyst" && role !== "summarizer";
}

/** For an agent that has no flag for the reply's schema. */
export function promptWithSchema({ prompt, schema }: AgentCall): string {
  return `${prompt}\nYour reply must fit this JSON Schema:\n${JSON.stringify(schema)}\n`;
}

/** An agent's program that exited by itself. */
export interface AgentExit {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs an agent's program at the root. Any ending but an exit of its own is an error. */
export async function runAgentProgram(
  argv: readonly string[],
  context: CallContext,
  input: { stdin: string; env?: Environment },
): Promise<AgentExit | CallError> {
  const { root, timeoutMs, signal } = context;
  const env = { ...context.env, PWD: root, ...input.env };
  const run = await runProgram(argv, {
    cwd: root,
    env,
    timeoutMs,
    signal,
    stdin: input.stdin,
    outputCap: LIMITS.parsedOutputBytes,
  });
  const { ending, stdout, stderr } = run;
  switch (ending.kind) {
    case "not-started":
      return { error: `It could not start: ${ending.reason}`, hint: "Fix that, or choose another with --agent" };
    case "timed-out":
      return {
        error: `It timed out after ${Math.round(timeoutMs / 1000)} s${lastOutputClause(run)}`,
        hint: "Check the network, or allow more time with: rereview config set agent_timeout SECONDS",
      };
    case "interrupted":
      return { error: "It was interrupted", hint: TRY_AGAIN };
    case "signalled":
      return { error: `It was killed by ${ending.signal}${lastOutputClause(run)}`, hint: TRY_AGAIN };
    case "exited":
      if (stdout.truncated) {
        return { error: `It printed over ${LIMITS.parsedOutputBytes / MIB} MiB`, hint: TRY_AGAIN };
      }
      return { code: ending.code, stdout: stdout.text(), stderr: stderr.tail() };
  }
}

function lastOutputClause({ stdout, stderr }: ProgramRun): string {
  const output = endOf(stderr.tail()) || endOf(stdout.tail());
  return output ? `; it last said: ${output}` : "";
}

/** The error for a program that exited without an answer. */
export function describeExit({ code, stdout, stderr }: AgentExit): string {
  return `It exited with ${code}: ${endOf(stderr) || endOf(stdout) || "it printed nothing"}`;
}

const TOO_LONG =
  /(prompt|input) is too (long|large)|prompt budget|request.too.large|context.(window|length)|exceeds the maximum (length|number of tokens)|\b413\b/i;
const OUT_OF_QUOTA = /\b429\b|quota|rate.?limit|usage limit|credit/i;
const NOT_LOGGED_IN = /\b40[13]\b|logged in|api.?key|unauthori[sz]ed|authenticat|could not be refreshed|sign in again/i;

/** The way out of a failure, judged from the agent's own words. */
export function hintFor(complaint: string, call: AgentCall, loginAdvice: string): string {
  if (TOO_LONG.test(complaint)) return hintForLongPrompt(call);
  if (OUT_OF_QUOTA.test(complaint)) return "Wait for the quota to return, or choose another agent with --agent";
  return NOT_LOGGED_IN.test(complaint) ? loginAdvice : TRY_AGAIN;
}

/** The text of one of an agent's own files. Empty when it is missing or unreadable, which the agent reports itself. */
export function readAgentFile(path: string): string {
  try {
    return isFile(path) ? Deno.readTextFileSync(path) : "";
  } catch {
    return "";
  }
}

/** Undefined for text that is not JSON of this shape. */
export function parseAs<S extends v.GenericSchema>(schema: S, text: string): v.InferOutput<S> | undefined {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  return parsed.success ? parsed.output : undefined;
}

/** The last few lines of some output, on one line. */
function endOf(text: string): string {
  return text.trim().split(/\r?\n/).slice(-3).join(" ").slice(-400);
}
