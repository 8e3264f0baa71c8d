// `gate`, run by itself, shares its findings and their dismissals with reviews.

import { describeWaiver, suppressionsFrom, waiversIn } from "../evidence/gate_findings.ts";
import { enterGateResults } from "../evidence/gate_results.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { Ledger } from "../evidence/ledger.ts";
import { openEvidence } from "../evidence/open_evidence.ts";
import type { Suppressions } from "../gate/context.ts";
import type { GatedChange } from "../gate/gate_change.ts";
import { GitSubject, subjectValueOf } from "../snapshot/git_subject.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { basicPolicy } from "./loop_policy.ts";

export class LoneGates {
  #subject: GitSubject | undefined;

  private constructor(private readonly store: EvidenceStore) {}

  static async open(workspace: Workspace): Promise<LoneGates> {
    return new LoneGates(await openEvidence(workspace));
  }

  async suppressionsFor(observation: Observation): Promise<Suppressions> {
    return suppressionsFrom((await this.#ledger(observation, observation.loop?.id).status()).findings);
  }

  /** Returns the warnings, such as one for each waived gate. */
  async enter({ observation, check, record, finalPass }: GatedChange): Promise<string[]> {
    // The run may just have opened the loop.
    const ledger = this.#ledger(observation, observation.loop?.id ?? record?.loop?.id);
    await ledger.setAsideDamage();
    await enterGateResults(ledger, check, { gates: observation.config.values.gates, finalPass });
    return [...this.store.warnings, ...waiversIn((await ledger.status()).findings).map(describeWaiver)];
  }

  #ledger(observation: Observation, loop: string | undefined): Ledger {
    this.#subject ??= new GitSubject(this.store.workspace.objects, subjectValueOf(observation.live));
    const policy = { ...basicPolicy(this.store, observation), loop: loop ?? null };
    return new Ledger(this.store, this.#subject, policy, { onlyGates: true });
  }
}
