// Cuts a gate's raw output down to the redacted start and end that its result shows.

import type { GateResult } from "../store/formats/gate_result.ts";
import type { Redactor } from "../store/redaction.ts";
import type { Execution } from "./execute.ts";
import { withoutColour } from "./parsers/parser.ts";

const SUMMARY_BYTES = 8192;
const TAIL_LINES = 30;
export const MESSAGE_LENGTH = 4000;
/** Wider than anything shown, so that a secret is redacted before a cut can split it. */
export const REDACTION_WINDOW = 65536;

type OutputKey = `std${"out" | "err"}_${"bytes" | "truncated" | "summary"}` | "output_tail";

export function summariseOutput(
  { stdout, stderr, broken }: Execution,
  { redactor, withTail }: { redactor: Redactor; withTail: boolean },
): Pick<GateResult, OutputKey> {
  const tails = withTail ? [tailOf(stdout.end, redactor), tailOf(stderr.end, redactor)] : [];
  return {
    stdout_bytes: stdout.bytes,
    stderr_bytes: stderr.bytes,
    stdout_truncated: stdout.truncated,
    stderr_truncated: stderr.truncated,
    stdout_summary: startOf(stdout.start, redactor),
    stderr_summary: startOf(broken ? `${stderr.start}rereview: ${broken}\n` : stderr.start, redactor),
    output_tail: tails.filter(Boolean).join("\n"),
  };
}

function startOf(text: string, redactor: Redactor): string {
  const redacted = redactor.text(withoutColour(text.slice(0, REDACTION_WINDOW)));
  // `encodeInto` stops at a whole character, and `read` says how much of the text fitted.
  const { read } = new TextEncoder().encodeInto(redacted, new Uint8Array(SUMMARY_BYTES));
  if (read === redacted.length && text.length <= REDACTION_WINDOW) return redacted;
  return `${redacted.slice(0, read)}\n[truncated to ${SUMMARY_BYTES} bytes]`;
}

function tailOf(text: string, redactor: Redactor): string {
  const end = redactor.text(withoutColour(text)).trimEnd().slice(-MESSAGE_LENGTH);
  return end.split("\n").slice(-TAIL_LINES).join("\n");
}
