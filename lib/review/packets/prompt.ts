// Writes a packet out as a reviewer's prompt. Whatever comes from the repository is quoted, so that it stays text.

import reviewerPrompt from "../../../adapters/prompts/reviewer.md" with { type: "text" };
import withTools from "../../../adapters/prompts/with-tools.md" with { type: "text" };
import withoutTools from "../../../adapters/prompts/without-tools.md" with { type: "text" };
import { listing, quoter } from "../../agent/quoting.ts";
import type { Reviewer } from "../reviewers.ts";
import { quotedIntent } from "./intent.ts";
import { numberedDiff } from "./numbered_diff.ts";
import type { Packet } from "./packet.ts";

/** It stays in the spec reviewer's brief, because a brief with other words would void every reading made under it. */
const OFFER_TO_SEARCH = /Before you call one missing, search the repository: it may/;

/** By default the reader has tools, as an agent that takes a packet in its own shell does. */
export function instructionsFor({ brief }: Reviewer, { hasTools } = { hasTools: true }): string {
  const parts: Record<string, string> = {
    brief: hasTools ? brief : brief.replace(OFFER_TO_SEARCH, "Mind that it may"),
    reading: hasTools ? withTools : withoutTools,
  };
  return reviewerPrompt.replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]?.trim() ?? "").trim();
}

export function reviewerPromptFor(
  { reviewer, packet }: { reviewer: Reviewer; packet: Packet },
  reader = { hasTools: true },
): string {
  const { target, requirements, context, previous_findings: previous } = packet;
  const quote = quoter(packet.snapshot_id);
  const quotePaths = (paths: string[]) => quote("files", paths.map((path) => JSON.stringify(path)).join("\n"));
  const blocks = [instructionsFor(reviewer, reader), `# Packet ${packet.packet_id}`];
  const intent = quotedIntent(packet.intent, quote);
  if (intent.length > 0) blocks.push("## The intent", ...intent);
  blocks.push(
    `## ${titleOf(target)}`,
    target.diff
      ? quote("diff", numberedDiff(target.diff))
      : "None of your files has changed. Answer for the previous findings.",
  );
  if (target.base_diff) {
    blocks.push("## The change against the base, for reference", quote("diff", numberedDiff(target.base_diff)));
  }
  if (target.generated.length > 0) {
    blocks.push("## Changed too, but generated, so not shown and not yours to review", quotePaths(target.generated));
  }
  if (target.also_invalidated.length > 0) {
    blocks.push("## Reviewed before, but possibly affected", quotePaths(target.also_invalidated));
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
