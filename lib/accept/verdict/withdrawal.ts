// A PASS stands only while the evidence about its content bears it out. Nothing is written to withdraw one: whoever
// reads a PASS asks this.

import type { Verdict } from "../../store/formats/acceptance.ts";
import { someOf } from "../../wording.ts";
import type { AcceptanceStore } from "./acceptance_store.ts";
import { blocked } from "./decide.ts";
import { ledgerOver } from "./policy.ts";

/** The verdict itself, or for a PASS that no longer stands, a BLOCKED that says why. */
export async function asItStandsNow(acceptance: AcceptanceStore, verdict: Verdict): Promise<Verdict> {
  if (verdict.verdict !== "PASS") return verdict;
  const { evidence, status } = await (await ledgerOver(acceptance, verdict.covers.changes)).read();
  const settled = new Set(verdict.findings.map(({ id }) => id));
  // A finding counts if this very content holds it, and the PASS did not know of it or has been overtaken by news of it.
  const against = status.blocking.filter(({ id, tie }) => tie && (!settled.has(id) || tie.fact.at > verdict.at));

  let reason: string | undefined;
  if (against.length > 0) {
    const how = against.every(({ disposition }) => disposition?.status === "confirmed") ? "confirmed" : "raised";
    reason = `${someOf(against.map(({ id }) => id))} ${against.length > 1 ? "have" : "has"} been ${how} since the PASS`;
  } else if (evidence.newestLost > acceptance.state.evidence_seen) {
    reason = "Evidence about this content from after the PASS is damaged";
  }
  return reason ? { ...verdict, ...blocked("overruled", reason, "rereview accept resume") } : verdict;
}
