// Says how to shorten a prompt that did not fit the model. Running the same call again would fail in the same way.

import * as v from "valibot";
import type { AgentCall, CallError } from "./driver.ts";

const LARGER_MODEL = "or choose a model with a larger context";

/** No model has a context this small, so a lower count means that the server does not count. */
const LEAST_CONTEXT_TOKENS = 2000;

const PacketWithDiff = v.object({ target: v.object({ diff: v.string() }) });

export function hintForLongPrompt({ role, prompt, packet }: AgentCall): string {
  const size = `The prompt has ${Math.ceil(prompt.length / 1000)} KB`;
  if (role === "analyst" || role === "summarizer") {
    const limit = halfOf(prompt.length);
    return `${size}. Send less with: rereview config set patch_limit ${limit}, ${LARGER_MODEL}`;
  }
  if (role === "producer" || role === "owner") {
    return `${size}. Fix or dismiss some of the findings yourself, ${LARGER_MODEL}`;
  }
  const diffLength = v.is(PacketWithDiff, packet) ? packet.target.diff.length : 0;
  if (diffLength < prompt.length / 4) {
    return `${size}, and little of that is the diff. Shorten the rule files, the spec or the charter, ${LARGER_MODEL}`;
  }
  const setting = `"review": {"packet_bytes": ${halfOf(diffLength)}}`;
  return `${size}. Send less diff at a time with ${setting} in the repository's config, ${LARGER_MODEL}`;
}

/** For an agent that made room in its context by dropping some of the prompt, and then answered. */
export function lostPrompt(call: AgentCall): CallError {
  return {
    error: "Its context filled up and it dropped part of the prompt, so its reply does not count",
    hint: hintForLongPrompt(call),
  };
}

/**
 * A local server such as Ollama cuts a prompt to fit, and tells nobody. Only its count of tokens shows that, since each
 * word takes at least one. `requestTokens` has that count for each request of the call.
 */
export function cutByServer(call: AgentCall, requestTokens: readonly number[]): CallError | undefined {
  const tokens = Math.max(0, ...requestTokens);
  const words = call.prompt.match(/[A-Za-z0-9]+/g)?.length ?? 0;
  if (tokens < LEAST_CONTEXT_TOKENS || tokens >= words) return undefined;
  return {
    error:
      `The model's server took in ${tokens} tokens of a prompt that has ${words} words, so the reply does not count`,
    hint: hintForLongPrompt(call),
  };
}

/** In whole thousands, since 1000 is the least that `packet_bytes` takes. */
function halfOf(length: number): number {
  return Math.max(1, Math.floor(length / 2000)) * 1000;
}
