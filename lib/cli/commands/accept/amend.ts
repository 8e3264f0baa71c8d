import { decideProposal, describeAmendment, propose } from "../../../accept/decisions.ts";
import { readTerms } from "../../../accept/freeze.ts";
import { loadProfile } from "../../../accept/charter/profile.ts";
import { command, toggle } from "../../command.ts";
import { changeRequest, refuseBoth } from "../../shared_flags.ts";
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
    const decision = flags.approve ? "approved" : flags.reject ? "rejected" : undefined;
    return withAcceptance(session, flags, async (acceptance) => {
      const frozen = acceptance.terms;
      const namesTerms = !!(flags.charter ?? flags.profile ?? flags.base) || flags["allow-degraded"];
      const isPending = acceptance.state.proposals.some(({ decision }) => decision === "pending");
      const warnings: string[] = [];
      let proposal;
      if (!decision || namesTerms || (!id && !isPending && flags.reason)) {
        const reason = requireReason(flags.reason, "amend");
        const read = await readTerms(acceptance.workspace, {
          ...changeRequest(session, { ...flags, mode: undefined }),
          charter: flags.charter ? session.path(flags.charter) : frozen.source,
          profile: flags.profile
            ? loadProfile(flags.profile, { home: session.home, path: session.path(flags.profile) })
            : frozen.profile,
          allowDegraded: flags["allow-degraded"],
          frozenBaseline: frozen.baseline,
        });
        warnings.push(...read.warnings);
        proposal = propose(acceptance, { terms: read.terms, reason });
      }
      if (decision) proposal = decideProposal(acceptance, { id: proposal?.id ?? id, decision });
      acceptance.save();
      const changes = describeAmendment(frozen, proposal!.terms);
      return await printAcceptanceStatus(session, flags, acceptance, {
        lines: [`${proposal!.id} is ${proposal!.decision}:`, ...changes.map((line) => `  ${line}`)],
        json: { proposal: { id: proposal!.id, decision: proposal!.decision, changes } },
        warnings,
        next: decision ? undefined : `rereview accept amend ${proposal!.id} --approve`,
      });
    });
  },
});
