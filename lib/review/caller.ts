import { agentName, callAgent } from "../agent/call.ts";
import type { AgentCall, CallError, Role } from "../agent/driver.ts";
import type { AgentChoice } from "../config/settings.ts";
import type { Workspace } from "../snapshot/workspace.ts";

export interface CallRecord {
  role: Role;
  /** The reviewer, or the findings to fix. */
  subject: string;
  agent: string;
  duration_ms: number;
  cost_usd: number | null;
  tokens: number | null;
  error: string | null;
}

export interface AgentOptions {
  agents: Partial<Record<Role, AgentChoice>>;
  model: string | undefined;
  maxCalls: number;
  timeoutSeconds: number;
  signal?: AbortSignal;
  progress(text: string): void;
}

/** Makes one command's agent calls, within its cap, and keeps the account of them. */
export class Caller {
  readonly calls: CallRecord[] = [];

  constructor(readonly workspace: Workspace, readonly options: AgentOptions) {}

  /** Tells one reviewing agent from another, for deciding what may be reused. */
  identity(role: Role): string | undefined {
    const agent = this.options.agents[role];
    return agent && [agentName(agent), this.options.model].filter(Boolean).join(" with ");
  }

  async call(call: AgentCall, subject: string): Promise<{ reply: unknown } | CallError> {
    const { agents, model, maxCalls, timeoutSeconds, signal, progress } = this.options;
    if (this.calls.length >= maxCalls) {
      return {
        error: `This command has made its ${maxCalls} call(s) (the setting max_calls)`,
        mend: "What was answered is kept, so go on",
      };
    }
    const agent = agents[call.role]!;
    const record: CallRecord = {
      role: call.role,
      subject,
      agent: agentName(agent),
      duration_ms: 0,
      cost_usd: null,
      tokens: null,
      error: null,
    };
    this.calls.push(record);
    progress(`${call.role} ${subject}: asking ${record.agent}`);
    const startedAt = performance.now();
    const { root, programEnv } = this.workspace.repository;
    const answer = await this.workspace.objects.withScratch((scratch) =>
      callAgent(agent, call, { root, env: programEnv, timeoutMs: timeoutSeconds * 1000, signal, model, scratch })
    );
    record.duration_ms = Math.round(performance.now() - startedAt);
    record.cost_usd = answer.costUsd ?? null;
    record.tokens = answer.tokens ?? null;
    record.error = "error" in answer ? answer.error : null;
    progress(`${call.role} ${subject}: ${record.error ? "failed" : "answered"} after ${describeCost([record])}`);
    return answer;
  }
}

export function totalCost(calls: readonly CallRecord[]): number | null {
  return calls.some(({ cost_usd }) => cost_usd !== null)
    ? calls.reduce((sum, { cost_usd }) => sum + (cost_usd ?? 0), 0)
    : null;
}

export function describeCost(calls: readonly CallRecord[]): string {
  const sum = (of: (call: CallRecord) => number | null) => calls.reduce((total, call) => total + (of(call) ?? 0), 0);
  const [cost, tokens] = [totalCost(calls), sum((call) => call.tokens)];
  return [
    `${(sum((call) => call.duration_ms) / 1000).toFixed(1)} s`,
    cost !== null && `$${cost.toFixed(4)}`,
    tokens > 0 && `${tokens} tokens`,
  ].filter(Boolean).join(", ");
}
