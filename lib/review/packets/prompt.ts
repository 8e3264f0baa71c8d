import producerPrompt from "../../../adapters/prompts/producer.md" with { type: "text" };
import reviewerPrompt from "../../../adapters/prompts/reviewer.md" with { type: "text" };
import { listing, quoter } from "../../agent/quoting.ts";
import type { PreviousFinding, ReviewTask } from "./plan.ts";
import type { Document, Reviewer } from "../reviewers.ts";

export function instructionsFor({ brief }: Reviewer): string {
  return reviewerPrompt.replace("{{brief}}", () => brief.trim()).trim();
}

export function reviewerPromptFor({ reviewer, packet }: ReviewTask): string {
  const { target, requirements, context, previous_findings: previous } = packet;
  const quote = quoter(packet.snapshot_id);
  const title = target.since === "last-review"
    ? "What changed since the last review"
    : target.kind === "artifact"
    ? "The artifact"
    : "The change";
  return [
    instructionsFor(reviewer),
    `# Packet ${packet.packet_id}`,
    `## ${title}`,
    target.diff ? quote("diff", target.diff) : "None of your files has changed. Answer for the previous findings.",
    ...target.also_invalidated.length
      ? [
        "## Reviewed before, but possibly affected",
        quote("files", target.also_invalidated.map((path) => JSON.stringify(path)).join("\n")),
      ]
      : [],
    "## Requirements",
    ...requirements.length ? requirements.map(({ name, text }) => quote(name, text)) : ["None are written down."],
    "## Context",
    quote("context", context.join("\n")),
    "## Previous findings",
    previous.length ? quote("findings", listing(previous)) : "None.",
  ].join("\n\n") + "\n";
}

export interface RepairPacket {
  snapshot_id: string;
  findings: (PreviousFinding & { source: string; suggestion: string | null; output?: string })[];
  requirements: Document[];
  /** Paths and globs that only a person may change. */
  needs_consent: string[];
}

export function producerPromptFor({ snapshot_id, findings, requirements, needs_consent }: RepairPacket): string {
  const quote = quoter(snapshot_id);
  return [
    producerPrompt.trim(),
    "# Findings",
    quote("findings", listing(findings)),
    "# Paths that need a person's consent",
    quote("paths", needs_consent.join("\n")),
    ...requirements.length ? ["# Requirements", ...requirements.map(({ name, text }) => quote(name, text))] : [],
  ].join("\n\n") + "\n";
}
