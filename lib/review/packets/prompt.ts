// Writes a packet out as a reviewer's prompt. Whatever comes from the repository is quoted, so that it stays text.

import reviewerPrompt from "../../../adapters/prompts/reviewer.md" with { type: "text" };
import { listing, quoter } from "../../agent/quoting.ts";
import type { Reviewer } from "../reviewers.ts";
import type { Packet } from "./packet.ts";

export function instructionsFor({ brief }: Reviewer): string {
  return reviewerPrompt.replace("{{brief}}", () => brief.trim()).trim();
}

export function reviewerPromptFor({ reviewer, packet }: { reviewer: Reviewer; packet: Packet }): string {
  const { target, requirements, context, previous_findings: previous } = packet;
  const quote = quoter(packet.snapshot_id);
  const blocks = [
    instructionsFor(reviewer),
    `# Packet ${packet.packet_id}`,
    `## ${titleOf(target)}`,
    target.diff ? quote("diff", target.diff) : "None of your files has changed. Answer for the previous findings.",
  ];
  if (target.also_invalidated.length > 0) {
    const paths = target.also_invalidated.map((path) => JSON.stringify(path)).join("\n");
    blocks.push("## Reviewed before, but possibly affected", quote("files", paths));
  }
  blocks.push("## Requirements", ...requirements.map(({ name, text }) => quote(name, text)));
  if (requirements.length === 0) blocks.push("None are written down.");
  blocks.push("## Context", quote("context", context.join("\n")));
  blocks.push("## Previous findings", previous.length > 0 ? quote("findings", listing(previous)) : "None.");
  return `${blocks.join("\n\n")}\n`;
}

function titleOf({ since, kind }: Packet["target"]): string {
  if (since === "last-review") return "What changed since the last review";
  return kind === "artifact" ? "The artifact" : "The change";
}
