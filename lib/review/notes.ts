// What a loop notes besides evidence when a reply, a fix or a risk comes in.

import { Redactor } from "../store/redaction.ts";
import { type ReviewContext, saveContext } from "./context.ts";
import { beginRound } from "./rounds.ts";

/** A reviewer has answered for this content, which makes it a round. */
export async function noteReply(context: ReviewContext, risks: readonly string[]): Promise<void> {
  await beginRound(context);
  noteRisks(context, risks);
  await saveContext(context);
}

export function noteRisks({ state, workspace }: ReviewContext, risks: readonly string[]): void {
  const redactor = new Redactor(workspace.repository.programEnv);
  state.residual_risks = [...new Set([...state.residual_risks, ...risks.map((risk) => redactor.text(risk))])];
}

/** For fixes that an agent made in its own shell. Only a review closes their findings. */
export function noteFixes({ state, workspace }: ReviewContext, summaries: readonly string[]): void {
  const redactor = new Redactor(workspace.repository.programEnv);
  for (const summary of summaries) {
    state.fixes.push({ at: new Date().toISOString(), summary: redactor.text(summary), findings: [], files: [] });
  }
}
