// What the producer is given, and the reply that it owes.

import * as v from "valibot";
import producerPrompt from "../../../adapters/prompts/producer.md" with { type: "text" };
import { listing, quoter } from "../../agent/quoting.ts";
import { parseReply } from "../../agent/reply_format.ts";
import { exists } from "../../disk.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { gateOf, needsGateOutput } from "../../evidence/sources.ts";
import type { GateRunSummary } from "../../gate/run_all.ts";
import type { ReviewContext } from "../context.ts";
import { baseDiffFor } from "../packets/base_diff.ts";
import { type Intent, intentOf, quotedIntent } from "../packets/intent.ts";
import { numberedDiff } from "../packets/numbered_diff.ts";
import { type PreviousFinding, previousFindings } from "../packets/packet.ts";
import { OWN_REVIEWER_PREFIX } from "../reviewers.ts";
import type { RuleDocument } from "../rule_documents.ts";
import { guardedGlobs } from "./consent.ts";

/** More than this crowds the prompt; the rest wait for the next round. */
const FINDINGS_PER_REPAIR = 200;

export const PRODUCER_REPLY_SCHEMA = {
  type: "object",
  required: ["summary"],
  properties: {
    summary: { type: "string", description: "What you changed for each finding, and what you left and why" },
  },
};

export function parseProducerReply(json: unknown): string {
  return parseReply(v.object({ summary: v.string() }), json).summary;
}

/** A finding, or an unmet criterion in the form of one. */
export type Repairable = Pick<
  FindingStatus,
  "id" | "source" | "state" | "severity" | "location" | "problem" | "reason" | "suggestion" | "rule" | "dismissed"
>;

export interface RepairOrder {
  findings: readonly Repairable[];
  /** The run whose output explains a gate that only failed. */
  gates: GateRunSummary | undefined;
  /** Besides the reviewers' own. */
  requirements?: RuleDocument[];
  /** An edit from a checkout to any other path needs consent. */
  isInScope?(path: string): boolean;
}

export interface RepairPacket {
  snapshot_id: string;
  findings: (PreviousFinding & { source: string; suggestion: string | null; output?: string })[];
  intent: Intent;
  /** The change against the base, for the files concerned, and those of them for which there was no room. */
  base_diff: string;
  base_diff_left_out: string[];
  requirements: RuleDocument[];
  /** Paths and globs that only a person may change. */
  needs_consent: string[];
}

/** `agentLimit` is the most diff that the agent can take at once. */
export async function repairPacketFor(
  context: ReviewContext,
  order: RepairOrder,
  agentLimit: number,
): Promise<RepairPacket> {
  const { live, reviewerSet: { reviewers, ruleSources }, workspace: { repository } } = context;
  const given = order.findings.slice(0, FINDINGS_PER_REPAIR);
  const shown = await previousFindings(context, given);
  const findings = given.flatMap((finding, position) => {
    const { source, suggestion } = finding;
    const run = needsGateOutput(finding)
      ? order.gates?.runs.find(({ gate }) => gate.id === gateOf(finding))
      : undefined;
    const described = shown[position];
    return described ? [{ ...described, source, suggestion, output: run?.result.output_tail }] : [];
  });
  const builtIn = reviewers.filter(({ id }) => !id.startsWith(OWN_REVIEWER_PREFIX));
  const documents = new Map(builtIn.flatMap(({ requirements }) => requirements).map((rules) => [rules.name, rules]));
  const baseDiff = await baseDiffFor(context, {
    files: [],
    findingFiles: given.map(({ location }) => location.file),
    mayShow: (path) => order.isInScope?.(path) ?? true,
    maxBytes: Math.min(context.observation.config.values.review.packet_bytes, agentLimit),
  });
  return {
    snapshot_id: live.id,
    findings,
    intent: await intentOf(context),
    base_diff: baseDiff.text,
    base_diff_left_out: baseDiff.leftOut,
    requirements: [...documents.values(), ...order.requirements ?? []],
    needs_consent: [...ruleSources.filter((path) => exists(`${repository.root}/${path}`)), ...guardedGlobs(context)],
  };
}

export function producerPromptFor(packet: RepairPacket): string {
  const { snapshot_id, findings, base_diff, base_diff_left_out, requirements, needs_consent } = packet;
  const quote = quoter(snapshot_id);
  const blocks = [
    producerPrompt.trim(),
    "# Findings",
    quote("findings", listing(findings)),
    "# Paths that need a person's consent",
    quote("paths", needs_consent.join("\n")),
  ];
  const intent = quotedIntent(packet.intent, quote);
  if (intent.length > 0) blocks.push("# What the author says that the change is for", ...intent);
  if (base_diff) blocks.push("# The change against the base", quote("diff", numberedDiff(base_diff)));
  if (base_diff_left_out.length > 0) {
    blocks.push("# Changed files whose diff is too large to show", quote("paths", base_diff_left_out.join("\n")));
  }
  if (requirements.length > 0) {
    blocks.push(
      "# Requirements",
      ...requirements.map(({ name, text }) => quote(name, text)),
    );
  }
  return `${blocks.join("\n\n")}\n`;
}
