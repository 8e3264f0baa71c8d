import { AcceptanceStore } from "../../../accept/verdict/acceptance_store.ts";
import { driftFrom } from "../../../accept/freeze.ts";
import { acceptanceStatus } from "../../../accept/acceptance_status.ts";
import { Failure } from "../../../failure.ts";
import { lockReviews } from "../../../review/engine.ts";
import { nextHere } from "../../acceptance.ts";
import { refuseInsideCall } from "../../agents.ts";
import { text, type Values } from "../../command.ts";
import { EXIT, type Session } from "../../session.ts";
import { JSON_FLAG, openWorkspace, STATE_FLAGS } from "../../shared_flags.ts";
import type { Line } from "../../terminal.ts";
import { evidenceLines, stateLine, termsLines } from "../../views/acceptance.ts";

export const COMMON_FLAGS = { ...STATE_FLAGS, ...JSON_FLAG };
export const REASON_FLAG = { reason: text("WHY", "Kept in the history") };
type CommonValues = Values<typeof COMMON_FLAGS>;

export function requireReason(reason: string | undefined, form: string): string {
  if (!reason?.trim()) {
    throw new Failure(
      "usage",
      "This goes on the record, so it needs a reason",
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
  const workspace = await openWorkspace(session, flags);
  using _lock = await lockReviews(workspace, session.progress);
  return await work(await AcceptanceStore.require(workspace));
}

export interface Extra {
  lines?: Line[];
  json?: object;
  warnings?: string[];
  next?: string;
}

export async function printAcceptanceStatus(
  session: Session,
  flags: CommonValues,
  acceptance: AcceptanceStore,
  extra: Extra = {},
): Promise<number> {
  const { terms, revision, state: { proposals, history } } = acceptance;
  const standing = await acceptanceStatus(acceptance);
  const pending = proposals.filter(({ decision }) => decision === "pending");
  const json = {
    ...standing,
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
    warnings: [...extra.warnings ?? [], ...pending.length > 0 ? [] : await driftFrom(acceptance)],
    next: nextHere(extra.next ?? standing.next, flags),
  };
  const text = () => [
    ...termsLines(terms, revision),
    ...evidenceLines(standing),
    ...pending.map(({ id, reason }) => `${id} awaits approval: ${reason}`),
    `Rounds used: ${standing.round} of ${standing.max_rounds}${
      standing.page_path ? `; the page for a pull request is ${standing.page_path}` : ""
    }`,
    stateLine(standing.state, standing.reason),
    ...extra.lines ?? [],
  ];
  session.print(flags, { json, text });
  return EXIT.done;
}
