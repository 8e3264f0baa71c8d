// Says, before the first call, that a review has more packets than the command may make calls.

import type { AgentClient } from "../agent/client.ts";
import type { CallError } from "../agent/driver.ts";
import { count } from "../wording.ts";
import type { ReviewContext } from "./context.ts";
import { byteLength, mainPath } from "./packets/chunks.ts";
import type { ReviewTask } from "./packets/plan.ts";
import { reviewableDiffOf } from "./packets/reviewable_diff.ts";

const FILES_NAMED = 5;

/** Undefined when the calls that are left are enough. */
export async function forecastOverBudget(
  context: ReviewContext,
  tasks: readonly ReviewTask[],
  client: AgentClient,
): Promise<string | undefined> {
  const { max_calls: cap } = client.options.settings;
  const left = Math.max(0, cap - client.calls.length);
  if (tasks.length <= left) return undefined;
  const allowed = left === cap ? `${cap}` : `${left} more of its ${cap}`;
  const problem = `This review needs ${count(tasks.length, "call")}, and the command may make ${allowed} ` +
    "(the setting max_calls), so it will not finish";

  const unread = new Set(tasks.flatMap(({ receipt }) => receipt.read.map(({ path }) => path)));
  const diffs = (await reviewableDiffOf(context)).patches
    .map((patch) => ({ path: mainPath(patch), bytes: byteLength(patch.text) }))
    .filter(({ path }) => unread.has(path))
    .sort((a, b) => b.bytes - a.bytes);
  // Small files are not named, since the line below would then hide code that people wrote and save no call.
  const bytesPerCall = diffs.reduce((total, { bytes }) => total + bytes, 0) / tasks.length;
  const largest = diffs.filter(({ bytes }, rank) => rank === 0 || bytes >= bytesPerCall / 2).slice(0, FILES_NAMED);
  if (largest.length === 0 || context.state.target !== null) return problem;
  const sizes = largest.map(({ path, bytes }) => `${path} (${Math.ceil(bytes / 1000)} kB)`).join(", ");
  const globs = [...context.observation.config.values.generated, ...largest.map(({ path }) => path)];
  const line = `"generated": [${globs.map((glob) => JSON.stringify(glob)).join(", ")}]`;
  return `${problem}. The largest diffs are ${sizes}. If programs write those, leave them out in the config: ${line}`;
}

/** Returns an error when the user would rather not start. With no terminal to ask on, the review goes as far as it can. */
export async function confirmBudget(
  context: ReviewContext,
  tasks: readonly ReviewTask[],
  client: AgentClient,
): Promise<CallError | undefined> {
  const forecast = await forecastOverBudget(context, tasks, client);
  if (!forecast) return undefined;
  const { warn, ask } = client.options;
  warn?.(forecast);
  if (!ask || ask("Go on? What is answered is kept for the next run.")) return undefined;
  return {
    error: `No reviewer was called, since ${count(tasks.length, "call is", "calls are")} more than max_calls allows`,
    hint: `Leave files out, or allow them with "rereview config set max_calls ${client.calls.length + tasks.length}"`,
  };
}
