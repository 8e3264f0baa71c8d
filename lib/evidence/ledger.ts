// The evidence as it bears on one subject under one policy. This is where the pure rules meet the disk: it loads the
// facts, hands them to `computeStatus`, and stores new ones.

import type { GateStatus } from "../gate/gate_status.ts";
import type { Version } from "../git/version.ts";
import type { GitSubject } from "../snapshot/git_subject.ts";
import type { Fact } from "../store/formats/evidence.ts";
import type { Evidence, Policy } from "./evidence.ts";
import type { EvidenceStore } from "./evidence_store.ts";
import type { FactHead } from "./fact_files.ts";
import { originOf } from "./history.ts";
import { versionKey } from "./locate.ts";
import type { Recording } from "./new_fact.ts";
import { type Lineage, placesOnOtherBranches } from "./other_branches.ts";
import { computeStatus, type Status } from "./status.ts";
import { isUnrelatedWork } from "./unrelated_work.ts";

export interface LedgerOptions {
  /** Open no reading. The status then knows only the findings of gates. */
  onlyGates?: boolean;
  /** Without it, any other change in the same place counts as a rewrite, and takes the findings over. */
  lineage?: Lineage;
}

export class Ledger {
  /** The required gates, and how each stands on this content. Whoever runs them sets this. */
  gates: readonly GateStatus[] = [];
  /** The gates that the user has left out. Their earlier findings count for nothing. */
  gatesLeftOut: "all" | readonly string[] = [];
  #latest: { key: string; gates: readonly GateStatus[]; evidence: Evidence; status: Status } | undefined;
  /** By the list of changes, which all the replies of one round share. */
  readonly #isUnrelated = new Map<string, boolean>();
  /** By `versionKey`: those that git has been asked about, and those that it places on another branch. */
  readonly #askedAbout = new Set<string>();
  readonly #onOtherBranches = new Set<string>();

  constructor(
    readonly store: EvidenceStore,
    readonly subject: GitSubject,
    readonly policy: Policy,
    private readonly options: LedgerOptions = {},
  ) {}

  get leavesGatesOut(): boolean {
    return this.gatesLeftOut === "all" || this.gatesLeftOut.length > 0;
  }

  async status(): Promise<Status> {
    return (await this.read()).status;
  }

  async read(): Promise<{ evidence: Evidence; status: Status }> {
    const { gates, policy } = this;
    const evidence = await this.store.load(this.subject.value, policy, {
      ...this.options,
      areUnrelated: (heads) => this.#areUnrelated(heads),
    });
    if (this.leavesGatesOut) {
      const isLeftOut = (gate: string) => this.gatesLeftOut === "all" || this.gatesLeftOut.includes(gate);
      evidence.facts = evidence.facts.filter((fact) => fact.kind !== "gate-run" || !isLeftOut(fact.gate));
    }
    evidence.onOtherBranches = this.#onOtherBranches;
    // Facts never change, so the same ones give the same status.
    const key = `${evidence.facts.map(({ number }) => number)} ${[...evidence.doubted]}`;
    if (this.#latest?.key === key && this.#latest.gates === gates) return { evidence, status: this.#latest.status };
    let status: Status;
    do {
      status = await this.subject.evaluate((subject) => computeStatus(subject, { ...evidence, gates }, policy));
    } while (await this.#findsOtherBranches(status));
    this.#latest = { key, gates, evidence, status };
    return { evidence, status };
  }

  /** Asks git about the findings that other loops have left on lines that differ here. True if any is not ours. */
  async #findsOtherBranches({ findings }: Status): Promise<boolean> {
    const { lineage } = this.options;
    const places = findings.flatMap(({ tie, intact }) =>
      tie?.on_added_lines && !intact && tie.fact.loop !== this.policy.loop ? [tie.place] : []
    ).filter((place) => !this.#askedAbout.has(versionKey(place)));
    if (!lineage || places.length === 0) return false;
    for (const place of places) this.#askedAbout.add(versionKey(place));
    const found = await placesOnOtherBranches(lineage, places);
    for (const key of found) this.#onOtherBranches.add(key);
    return found.length > 0;
  }

  async #areUnrelated(heads: readonly FactHead[]): Promise<boolean[]> {
    const keyed = heads.map(({ changes }) => [JSON.stringify(changes), changes] as const);
    const fresh = new Map(keyed.filter(([key]) => !this.#isUnrelated.has(key)));
    const answers = await this.subject.evaluate((subject) =>
      [...fresh].map(([key, changes]) => [key, isUnrelatedWork(subject, changes)] as const)
    );
    for (const [key, answer] of answers) this.#isUnrelated.set(key, answer);
    return keyed.map(([key]) => this.#isUnrelated.get(key) ?? false);
  }

  /**
   * Stores the facts that `make` derives from the status as it is while no other command can add any, and returns what
   * `make` did, with the number of the last fact. `make` must have no effects. If it throws, nothing is stored.
   */
  async record<T extends { facts: readonly Fact[] }>(
    make: (recording: Recording) => T,
  ): Promise<T & { number: number }> {
    return await this.store.locked(async () => {
      const known = { ...await this.read(), policy: this.policy, at: new Date().toISOString() };
      const made = await this.subject.evaluate((subject) => make({ ...known, subject }));
      const number = await this.store.append(made.facts);
      if (made.facts.length > 0) await this.#keepNeededObjects();
      return { ...made, number };
    });
  }

  /** For a command that writes. Once damage is set aside, later commands no longer warn of it. */
  async setAsideDamage(): Promise<void> {
    await this.read();
    if (this.store.warnings.length > 0) await this.record(() => ({ facts: [] }));
  }

  /** Spares from pruning the versions from which open and dismissed findings are followed through later diffs. */
  async #keepNeededObjects(): Promise<void> {
    const { evidence, status } = await this.read();
    const ties = status.findings.flatMap(({ tie }) => tie ?? []);
    const origins = new Set(ties.map(originOf));
    const places = [...ties, ...[...status.gateRuns.values()].flatMap(({ reported }) => reported)];
    // A target takes no pass, so nothing else names the version that its next packet starts from.
    const { target, changes } = this.subject.value;
    const changed = [...origins, target === null ? [] : changes].flat();
    const { workspace } = this.store;
    const { loop, acceptance } = this.policy;
    // A branch's next loop takes its open findings over, so it takes this list over too. Otherwise each loop leaves one.
    const owner = target === null && !acceptance ? workspace.loops.key : loop;
    workspace.keepForEvidence(
      `${owner} ${this.options.onlyGates ? "gates" : "reviews"}`,
      oidsOf([...places.map(({ place }) => place.version), ...changed.map(({ to }) => to)]),
    );
    const rulings = evidence.facts.flatMap((fact) => fact.kind === "ruling" && fact.loop === loop ? fact.rulings : []);
    if (rulings.length > 0) {
      workspace.keepForEvidence(
        `${loop} rulings`,
        oidsOf(rulings.map(({ place }) => place.version)),
      );
    }
  }
}

function oidsOf(versions: readonly (Version | null)[]): string[] {
  return versions.flatMap((version) => version?.oid ?? []);
}
