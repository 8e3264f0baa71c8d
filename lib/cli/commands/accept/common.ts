// The flags, the lock and the printed status that the `accept` commands share.

import type { AcceptanceStore } from "../../../accept/verdict/acceptance_store.ts";
import { driftFrom } from "../../../accept/freeze.ts";
import { acceptanceStatus } from "../../../accept/acceptance_status.ts";
import { openEvidence } from "../../../evidence/open_evidence.ts";
import { Failure } from "../../../failure.ts";
import { lockReviews } from "../../../review/drive_rounds.ts";
import { acceptanceToWorkOn } from "../../acceptance.ts";
import { refuseInsideCall } from "../../agents.ts";
import { text, type Values } from "../../command.ts";
import { EXIT, type Session } from "../../session.ts";
import { JSON_FLAG, nextHere, openWorkspace, STATE_FLAGS } from "../../common_flags.ts";
import type { Line } from "../../terminal.ts";
import { evidenceLines, termsLines } from "../../views/acceptance.ts";
import { stateLine } from "../../views/acceptance_state.ts";

export const COMMON_FLAGS = { ...STATE_FLAGS, ...JSON_FLAG };
export const REASON_FLAG = { reason: text("WHY", "Kept in the history") };
type CommonValues = Values<typeof COMMON_FLAGS>;

export function requireReason(reason: string | undefined, form: string): string {
  if (!reason?.trim()) {
    throw new Failure(
      "usage",
      "This is kept in the acceptance's history, so it needs a reason",
      `rereview accept ${form} --reason "WHY"`,
    );
  }
  return reason.trim();
}

/** Lets `work` change the acceptance, while no other command can. */
export async function withAcceptance(
  session: Session,
  flags: CommonValues,
  work: (acceptance: AcceptanceStore) => Promise<number>,
): Promise<number> {
  refuseInsideCall(session);
  const evidence = await openEvidence(await openWorkspace(session, flags));
  using _lock = await lockReviews(evidence.workspace, session.progress);
  return await work(await acceptanceToWorkOn(evidence));
}

/** What a command has to say besides the status. */
export interface Additions {
  lines?: Line[];
  json?: object;
  warnings?: string[];
  next?: string;
}

export async function printAcceptanceStatus(
  session: Session,
  flags: CommonValues,
  acceptance: AcceptanceStore,
  extra: Additions = {},
): Promise<number> {
  const { terms, revision, state: { proposals, history } } = acceptance;
  const { status } = await acceptanceStatus(acceptance);
  const pending = proposals.filter(({ decision }) => decision === "pending");
  // A pending proposal already says that the files differ from what is frozen.
  const drift = pending.length > 0 ? [] : await driftFrom(acceptance);
  const json = {
    ...status,
    charter: {
      title: terms.title,
      revision,
      digest: terms.digest,
      profile: terms.profile.id,
      allows_degraded: terms.allows_degraded,
    },
    scope: terms.scope,
    baseline: terms.baseline,
    proposals: proposals.map(({ id, reason, decision }) => ({ id, reason, decision })),
    history,
    folder: acceptance.folder,
    ...extra.json,
    warnings: [...extra.warnings ?? [], ...acceptance.evidence.warnings, ...drift],
    next: nextHere(extra.next ?? status.next, flags),
  };
  const page = status.page_path ? `; the page for a pull request is ${status.page_path}` : "";
  const text = () => [
    ...termsLines(terms, revision),
    ...evidenceLines(status),
    ...pending.map(({ id, reason }) => `${id} awaits approval: ${reason}`),
    `Rounds used: ${status.round} of ${status.max_rounds}${page}`,
    stateLine(status.state, status.reason),
    ...extra.lines ?? [],
  ];
  session.print(flags, { json, text });
  return EXIT.done;
}
