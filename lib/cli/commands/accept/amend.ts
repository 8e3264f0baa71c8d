// `rereview accept amend`: proposes a change to the frozen terms, or decides on one.

import { type Amendment, decideProposal, describeAmendment, proposeAmendment } from "../../../accept/decisions.ts";
import { readTerms } from "../../../accept/freeze.ts";
import { loadProfile } from "../../../accept/charter/profile.ts";
import { command, toggle } from "../../command.ts";
import { changeRequest, refuseBoth } from "../../common_flags.ts";
import { COMMON_FLAGS, printAcceptanceStatus, REASON_FLAG, requireReason, withAcceptance } from "./common.ts";
import { TERMS_FLAGS } from "./init.ts";

export default command({
  brief: "Propose a change to the frozen terms, or decide on one",
  description:
    "rereview accept amend --reason WHY   proposes the charter's file and the gate config as they are now\n" +
    "rereview accept amend --approve      makes the proposal the next revision",
  positional: { placeholder: "PROPOSAL", brief: "With --approve or --reject (default: the latest)", maximum: 1 },
  flags: {
    ...REASON_FLAG,
    approve: toggle("Approve the proposal"),
    reject: toggle("Reject the proposal"),
    ...TERMS_FLAGS,
    ...COMMON_FLAGS,
  },
  run(session, flags, [id]) {
    refuseBoth(flags, "approve", "reject");
    let decision: "approved" | "rejected" | undefined;
    if (flags.approve) decision = "approved";
    if (flags.reject) decision = "rejected";

    return withAcceptance(session, flags, async (acceptance) => {
      const frozen = acceptance.terms;
      const warnings: string[] = [];
      const propose = async (): Promise<Amendment> => {
        const reason = requireReason(flags.reason, "amend");
        const { profile } = flags;
        const read = await readTerms(acceptance.workspace, {
          ...changeRequest(session, { ...flags, mode: undefined }),
          charter: flags.charter ? session.path(flags.charter) : frozen.source,
          profile: profile ? loadProfile(profile, { home: session.home, path: session.path(profile) }) : frozen.profile,
          allowDegraded: flags["allow-degraded"],
          frozen,
        });
        warnings.push(...read.warnings);
        return proposeAmendment(acceptance, { terms: read.terms, reason });
      };

      let proposal: Amendment;
      if (decision) {
        // A decision that comes with new terms, or with a reason and nothing to decide on, proposes them first.
        const namesTerms = !!(flags.charter ?? flags.profile ?? flags.base) || flags["allow-degraded"];
        const hasPending = acceptance.state.proposals.some(({ decision }) => decision === "pending");
        const proposesToo = namesTerms || (!id && !hasPending && !!flags.reason);
        proposal = decideProposal(acceptance, { id: proposesToo ? (await propose()).id : id, decision });
      } else {
        proposal = await propose();
      }
      acceptance.save();
      const changes = describeAmendment(frozen, proposal.terms);
      return await printAcceptanceStatus(session, flags, acceptance, {
        lines: [`${proposal.id} is ${proposal.decision}:`, ...changes.map((line) => `  ${line}`)],
        json: { proposal: { id: proposal.id, decision: proposal.decision, changes } },
        warnings,
        next: decision ? undefined : `rereview accept amend ${proposal.id} --approve`,
      });
    });
  },
});
