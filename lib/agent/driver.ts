import * as v from "valibot";
import type { Role } from "../config/settings.ts";
import type { Environment } from "../process/find_program.ts";
import { type ProgramRun, runProgram } from "../process/run_program.ts";
import { LIMITS, MIB } from "../limits.ts";

/** The mend of a failure that may well not happen twice. */
export const TRY_AGAIN = "Run this again";

export interface AgentCall {
  role: Role;
  /** Complete: the instructions, and the packet as text. */
  prompt: string;
  /** A JSON Schema of the reply, with no `$schema` key. */
  schema: Record<string, unknown>;
  packet: object;
}

export interface CallContext {
  root: string;
  env: Environment;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Undefined for the CLI's own default. */
  model?: string;
}

export interface Usage {
  costUsd?: number;
  tokens?: number;
}

export interface CallError {
  /** The real reason, in the agent's own words where it gave any. */
  error: string;
  /** What the user does about it, before running the command again. */
  hint: string;
}

/** `reply` is JSON, but not yet checked against the schema. */
export type Answer = Usage & ({ reply: unknown } | CallError);

/** Makes one headless call to one kind of agent, in a fresh process. */
export type Driver = (call: AgentCall, context: CallContext) => Promise<Answer>;

export function mayWrite(role: Role): boolean {
  return role === "producer";
}

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs an agent's program at the root. Any ending but an exit of its own is an error. */
export async function runAgentProgram(
  argv: readonly string[],
  context: CallContext,
  input: { stdin: string; env?: Environment },
): Promise<Finished | CallError> {
  const { root, timeoutMs, signal } = context;
  const env = { ...context.env, ...input.env };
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
      return { error: `It could not start: ${ending.reason}`, hint: "Mend that, or choose another with --agent" };
    case "timed-out":
      return {
        error: `It timed out after ${Math.round(timeoutMs / 1000)} s${lastWords(run)}`,
        hint: "Check the network, or allow more time with: rereview config set agent_timeout SECONDS",
      };
    case "interrupted":
      return { error: "It was interrupted", hint: TRY_AGAIN };
    case "signalled":
      return { error: `It was killed by ${ending.signal}${lastWords(run)}`, hint: TRY_AGAIN };
    case "exited":
      if (stdout.truncated) {
        return { error: `It printed over ${LIMITS.parsedOutputBytes / MIB} MiB`, hint: TRY_AGAIN };
      }
      return { code: ending.code, stdout: stdout.text(), stderr: stderr.tail() };
  }
}

function lastWords({ stdout, stderr }: ProgramRun): string {
  const said = endOf(stderr.tail()) || endOf(stdout.tail());
  return said && `; it last said: ${said}`;
}

/** For a program that ended without the answer that it owes. */
export function lastWordsOf({ code, stdout, stderr }: Finished): string {
  return `It exited with ${code}: ${endOf(stderr) || endOf(stdout) || "it printed nothing"}`;
}

export function hintFor(complaint: string, logIn: string): string {
  if (/\b429\b|quota|rate.?limit|usage limit|credit/i.test(complaint)) {
    return "Wait for the quota to return, or choose another agent with --agent";
  }
  return /\b40[13]\b|logged in|api.?key|unauthori[sz]ed|authenticat/i.test(complaint) ? logIn : TRY_AGAIN;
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

/** Reads a reply that is JSON and nothing else, bare or in one code fence. Prose around it could contradict it. */
export function replyFromText(text: string): { reply: unknown } | CallError {
  const trimmed = text.trim();
  try {
    return { reply: JSON.parse(/^```(?:json)?[ \t]*\r?\n([^]*)```$/i.exec(trimmed)?.[1] ?? trimmed) };
  } catch {
    const error = trimmed
      ? `Its reply is invalid: it is not JSON: ${trimmed.replace(/\s+/g, " ").slice(0, 300)}`
      : "Its reply is invalid: it is empty";
    return { error, hint: TRY_AGAIN };
  }
}
