// Picks the agent and model for each role, caps one command's calls, and records what they cost.

import { isAbsolute } from "pathe";
import { type AgentChoice, type Role, ROLES, type Settings } from "../config/settings.ts";
import { isFile } from "../disk.ts";
import type { Environment } from "../process/find_program.ts";
import { count } from "../wording.ts";
import { definitionOf } from "./built_in.ts";
import { agentName, callAgent } from "./call.ts";
import { type AgentCall, type CallError, needsRepository } from "./driver.ts";
import { openEmptyFolder } from "./empty_folder.ts";
import { modelFor } from "./model_choice.ts";

export interface CallRecord {
  role: Role;
  /** What the call was about, such as the reviewer or the findings to fix. */
  subject: string;
  agent: string;
  duration_ms: number;
  cost_usd: number | null;
  tokens: number | null;
  error: string | null;
}

export interface AgentClientOptions {
  /** Where the agent runs, and its whole environment. */
  root: string;
  env: Environment;
  /** Rereview's home folder. */
  home?: string;
  settings: Partial<Settings["values"]> & Pick<Settings["values"], "max_calls" | "agent_timeout">;
  /** `--agent`, which takes every role. */
  named?: AgentChoice;
  signal?: AbortSignal;
  /** Told of each call as it starts. Returns the function that is told how it ended. */
  onCall?(label: string): (ending: string) => void;
  warn?(text: string): void;
  /** Undefined where there is no terminal to ask on. */
  ask?(question: string): boolean;
}

/** Makes one command's agent calls, within its cap, and keeps the account of them. */
export class AgentClient {
  readonly calls: CallRecord[] = [];

  constructor(readonly options: AgentClientOptions) {}

  /** For a command that must call nobody, whatever the settings say. */
  static withNoAgent(signal?: AbortSignal): AgentClient {
    return new AgentClient({ root: "", env: {}, settings: { max_calls: 0, agent_timeout: 0 }, signal });
  }

  agentFor(role: Role): AgentChoice | undefined {
    const { named, settings } = this.options;
    return named ?? settings[`${role}_agent`] ?? settings.agent;
  }

  get hasAnyAgent(): boolean {
    return ROLES.some((role) => this.agentFor(role));
  }

  #modelFor(role: Role): string | undefined {
    const agent = this.agentFor(role);
    return typeof agent === "string" ? modelFor(agent, role, this.options) : undefined;
  }

  /** Tells one agent from another, for deciding what may be reused. Undefined when the role has none. */
  identity(role: Role): string | undefined {
    const agent = this.agentFor(role);
    if (!agent) return undefined;
    const model = this.#modelFor(role);
    return model ? `${agentName(agent)} with ${model}` : agentName(agent);
  }

  /** Built-in agents always run in a checkout. The user's own command does when its setting asks for that. */
  wantsCheckout(role: Role): boolean {
    const agent = this.agentFor(role);
    return typeof agent === "string" || agent?.checkout === true;
  }

  /** Whether the agent is known to read files. A command that asks for a checkout does so in order to read it. */
  hasTools(role: Role): boolean {
    return this.wantsCheckout(role);
  }

  /** The most diff that a packet for this role may hold, whatever `packet_bytes` allows. */
  maxPacketBytes(role: Role): number {
    return definitionOf(this.agentFor(role))?.maxPacketBytes ?? Infinity;
  }

  /** In a checkout, a script that the user's command names by a relative path must be the user's, and not the change's. */
  #startedFrom(root: string, agent: AgentChoice): AgentChoice {
    if (typeof agent === "string" || root === this.options.root) return agent;
    const argv = agent.argv.map((word, position) => {
      const isOnPath = position === 0 && !word.includes("/");
      const own = `${this.options.root}/${word}`;
      return !isOnPath && !isAbsolute(word) && isFile(own) ? own : word;
    });
    return { ...agent, argv };
  }

  /** The role must have an agent. It runs in `root`, which is a checkout or by default the worktree. */
  async call(call: AgentCall, subject: string, root = this.options.root): Promise<{ text: string } | CallError> {
    const { env, settings, signal, onCall } = this.options;
    if (this.calls.length >= settings.max_calls) {
      return {
        error: `This command has made its ${count(settings.max_calls, "call")} (the setting max_calls)`,
        hint: "What was answered is kept. Check the cost",
      };
    }
    const agent = this.agentFor(call.role);
    if (!agent) throw new Error(`the ${call.role} has no agent`);
    const record: CallRecord = {
      role: call.role,
      subject,
      agent: agentName(agent),
      duration_ms: 0,
      cost_usd: null,
      tokens: null,
      error: null,
    };
    const isFirstCall = !this.calls.some((earlier) => earlier.agent === record.agent);
    const notice = isFirstCall && definitionOf(agent)?.notice?.(env);
    if (notice) this.options.warn?.(notice);
    this.calls.push(record);
    const ended = onCall?.(`${call.role} ${subject}: asking ${record.agent}`);
    const startedAt = performance.now();
    const timeoutMs = settings.agent_timeout * 1000;
    const runsInEmptyFolder = !needsRepository(call.role) && this.wantsCheckout(call.role);
    using empty = runsInEmptyFolder ? openEmptyFolder(this.options.home) : undefined;
    const place = empty ? { root: empty.path, worktree: undefined } : { root, worktree: this.options.root };
    const answer = await callAgent(this.#startedFrom(root, agent), call, {
      ...place,
      env,
      timeoutMs,
      signal,
      model: this.#modelFor(call.role),
    });
    record.duration_ms = Math.round(performance.now() - startedAt);
    record.cost_usd = answer.costUsd ?? null;
    record.tokens = answer.tokens ?? null;
    record.error = "error" in answer ? answer.error : null;
    ended?.(`${call.role} ${subject}: ${record.error ? "failed" : "answered"} after ${describeCost([record])}`);
    return answer;
  }
}

/** In US dollars. Null when no call reported a cost. */
export function totalCost(calls: readonly CallRecord[]): number | null {
  return calls.some(({ cost_usd }) => cost_usd !== null)
    ? calls.reduce((sum, { cost_usd }) => sum + (cost_usd ?? 0), 0)
    : null;
}

export function describeCost(calls: readonly CallRecord[]): string {
  const sum = (of: (call: CallRecord) => number | null) => calls.reduce((total, call) => total + (of(call) ?? 0), 0);
  const parts = [`${(sum((call) => call.duration_ms) / 1000).toFixed(1)} s`];
  const cost = totalCost(calls);
  if (cost !== null) parts.push(`$${cost.toFixed(4)}`);
  const tokens = sum((call) => call.tokens);
  if (tokens > 0) parts.push(`${tokens} tokens`);
  return parts.join(", ");
}
