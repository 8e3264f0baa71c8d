import type { Verdict } from "../store/formats/acceptance.ts";
import { gateOf } from "../evidence/gate_findings.ts";
import { contentId, hashesOf, withoutCharter } from "./verdict/content.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { worktreeFiles } from "./round/context.ts";
import { EXTEND } from "./verdict/decide.ts";

export interface AcceptanceStatus
  extends Pick<Verdict, "reason" | "next" | "criteria" | "findings" | "independence" | "max_rounds" | "round"> {
  state: "READY" | "CRITIC" | "REPAIR" | "EVALUATE" | Verdict["verdict"];
  /** Null unless it is about the content as it stands. */
  verdict: Verdict["verdict"] | null;
  /** The last verdict was about other content. */
  stale: boolean;
  page_path: string | null;
}

/** Runs nothing, and stores nothing. */
export async function acceptanceStatus(acceptance: AcceptanceStore): Promise<AcceptanceStatus> {
  const { terms, state, revision } = acceptance;
  const { files } = await worktreeFiles(acceptance.workspace);
  const content = contentId(await hashesOf(withoutCharter(files, terms.file), terms.scope));
  const verdicts = acceptance.verdicts();
  const given = verdicts.find(({ covers }) => contentId(covers) === content);
  const entries = state.findings.map(({ reported_on: _, ...entry }) => entry);
  const common = { round: acceptance.roundsUsed, max_rounds: state.max_rounds, stale: !given && verdicts.length > 0 };
  if (given) {
    const { verdict, reason, criteria, independence } = given;
    // A person has decided something since, which the verdict does not know of.
    const isOvertaken = verdict !== "PASS" &&
      state.history.some(({ at, event }) =>
        at > given.at && /^(extended|confirmed|rejected|duplicate|out-of-scope)$/.test(event)
      );
    const findings = [...given.findings.filter(gateOf), ...entries];
    const next = isOvertaken ? "rereview accept resume" : given.next;
    return {
      ...common,
      state: verdict,
      verdict,
      reason,
      next,
      criteria,
      independence,
      findings,
      page_path: acceptance.pathsOf(given).page_path,
    };
  }
  const last = state.rounds.at(-1);
  const round = last?.content === content && last.revision === revision ? last : undefined;
  const isSpent = !round && acceptance.roundsUsed >= state.max_rounds;
  const isCutShort = round || state.before_repair;
  return {
    ...common,
    state: state.before_repair ? "REPAIR" : !round ? "READY" : round.counts ? "EVALUATE" : "CRITIC",
    verdict: null,
    reason: isCutShort
      ? "A round is under way, or was cut short"
      : verdicts[0]
      ? `The content has changed since the last verdict, ${verdicts[0].verdict}`
      : "The charter is frozen, and nothing has been judged",
    next: isSpent ? EXTEND : `rereview accept ${isCutShort ? "resume" : "review"}`,
    criteria: terms.criteria.map((criterion) => ({ ...criterion, result: "unknown", evidence: "" })),
    findings: entries,
    independence: null,
    page_path: null,
  };
}
