// A repository's evidence on disk, which all of its branches and worktrees share. Facts are only added, under one lock.
// Reading takes no lock and writes nothing.

import { dirname } from "pathe";
import { exists } from "../disk.ts";
import type { Subject } from "../snapshot/subject.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../store/files.ts";
import type { Fact } from "../store/formats/evidence.ts";
import { StateFolder } from "../store/state_folder.ts";
import type { Evidence, Numbered, Policy } from "./evidence.ts";
import { type FactFile, FactFiles, type FactHead, parseFactName } from "./fact_files.ts";
import {
  findingIdsIn,
  findingKey,
  gateKeyOf,
  isOfLoop,
  isOfWorktree,
  keysOf,
  keysOfSubstance,
  keysWantedBy,
  RAISES_FINDINGS,
} from "./fact_keys.ts";
import { findingNumber } from "./finding_ids.ts";

/** Other loops' runs of a gate only lend their findings until it has run in this one, so a few are enough. */
const FOREIGN_RUNS_PER_GATE = 3;

/** To open this much of a fact takes about as long as the diffs that may show it to be unrelated. */
const BYTES_WORTH_A_DIFF = 16 * 1024;

export interface LoadOptions {
  /** Open no reading. */
  onlyGates?: boolean;
  /** Says for each of some other loops' facts whether it is about other work, though in the subject's files. */
  areUnrelated?(heads: readonly FactHead[]): Promise<boolean[]>;
}

interface Entry extends FactFile {
  /** Undefined for a fact that was lost together with the index. It could then have been about anything. */
  keys: string[] | undefined;
  isLost: boolean;
  /** Set once it has been read. */
  fact?: Numbered;
  /** Each is set once it has been asked for. */
  size?: number;
  head?: FactHead;
}

export class EvidenceStore {
  /** The damage that this command has met. */
  readonly warnings: string[] = [];
  readonly #files: FactFiles;
  readonly #entries = new Map<string, Entry>();
  readonly #borrowedFrom = new Set<string>();
  #hasReadIndex = false;
  #isIndexBehind = false;

  /**
   * Commands get theirs from `openEvidence`, which first migrates what an earlier release stored.
   * `worktree` is the name by which facts know this worktree.
   */
  constructor(readonly workspace: Workspace, readonly worktree: string) {
    this.#files = new FactFiles(this.path);
  }

  get path(): string {
    return this.workspace.loops.folder.evidencePath;
  }

  warn(warning: string): void {
    if (!this.warnings.includes(warning)) this.warnings.push(warning);
  }

  /** The facts that can matter to a subject. */
  async load(
    subject: Pick<Subject, "changes">,
    policy: Pick<Policy, "loop" | "worktree">,
    { onlyGates = false, areUnrelated }: LoadOptions = {},
  ): Promise<Evidence> {
    await this.#refresh();
    const entries = this.#inOrder().filter(({ kind }) => !onlyGates || kind !== "reading");
    const wanted = keysWantedBy(subject, policy);
    const matching = entries.filter((entry) => hasKeyIn(entry, wanted));
    const gateRuns = chooseGateRuns(matching.filter(({ kind }) => kind === "gate-run"), policy);
    const candidates = [...gateRuns, ...matching.filter(({ kind }) => kind !== "gate-run")];
    const unrelated = areUnrelated ? await this.#findUnrelated(candidates, policy.loop, areUnrelated) : new Set();

    // A fact about a finding leads to the other facts about it, such as a fix that was made in another file.
    const chosen = new Set<Entry>();
    const findingKeys = new Set<string>();
    let next = candidates.filter((entry) => !unrelated.has(entry));
    while (next.length > 0) {
      for (const entry of next) chosen.add(entry);
      const sizeBefore = findingKeys.size;
      for (const fact of await this.#readAll(next)) {
        for (const id of findingIdsIn(fact)) findingKeys.add(findingKey(id));
      }
      if (findingKeys.size === sizeBefore) break;
      next = entries.filter((entry) => entry.kind !== "gate-run" && !chosen.has(entry) && hasKeyIn(entry, findingKeys));
    }
    const facts = (await this.#readAll([...chosen])).sort((a, b) => a.number - b.number);
    this.#borrowObjectsOf(facts);
    const lost = [...chosen].filter(({ isLost, kind }) => isLost && kind !== "gate-run");
    return {
      facts,
      doubted: doubtedBy(lost, chosen),
      newestLost: Math.max(0, ...lost.map(({ number }) => number)),
      lastFindingNumber: this.#highest("lastFindingNumber"),
    };
  }

  /** Those of other loops that need not be opened. Rulings are always opened, since a dismissal can hold anywhere. */
  async #findUnrelated(
    candidates: readonly Entry[],
    loop: string | null,
    areUnrelated: NonNullable<LoadOptions["areUnrelated"]>,
  ): Promise<Set<Entry>> {
    const foreign = candidates.filter(({ kind, keys, isLost }) =>
      kind !== "ruling" && !isLost && keys && !isOfLoop(keys, loop)
    );
    let bytes = 0;
    for (const entry of foreign) {
      entry.size ??= this.#files.sizeOf(entry);
      bytes += entry.size;
    }
    if (bytes <= foreign.length * BYTES_WORTH_A_DIFF) return new Set();

    const heads = new Map<Entry, FactHead>();
    for (const entry of foreign) {
      entry.head ??= this.#files.readHead(entry);
      if (entry.head) heads.set(entry, entry.head);
    }
    this.#borrowObjectsOf([...heads.values()]);
    const answers = await areUnrelated([...heads.values()]);
    return new Set([...heads.keys()].filter((_, position) => answers[position]));
  }

  /** Every fact that raises a finding or rules on one, on any branch. */
  async loadAllFindings(): Promise<Numbered[]> {
    await this.#refresh();
    return await this.#readAll(
      this.#inOrder().filter(({ kind, keys }) => kind === "ruling" || keys?.includes(RAISES_FINDINGS)),
    );
  }

  /** The number of the newest fact, or 0. */
  async newestNumber(): Promise<number> {
    await this.#refresh();
    return this.#highest("number");
  }

  /** The folder ignores itself, since the home may lie inside a worktree. */
  create(): void {
    if (exists(`${this.path}/.gitignore`)) return;
    Deno.mkdirSync(this.path, PRIVATE_FOLDER);
    writeAtomically(`${this.path}/.gitignore`, "*\n");
  }

  /** Runs `work` while no other command adds to the evidence, in any worktree. */
  async locked<T>(work: () => Promise<T>): Promise<T> {
    this.create();
    return await new StateFolder(this.path).locked(work);
  }

  /** Returns the number of the last one. The caller holds the lock, and has loaded the evidence while holding it. */
  async append(facts: readonly Fact[], { lastFindingNumber = 0 } = {}): Promise<number> {
    await this.#refresh();
    for (const entry of this.#entries.values()) {
      if (!entry.isLost || entry.isSetAside) continue;
      this.#files.setAside(entry);
      entry.isSetAside = true;
    }
    let number = this.#highest("number");
    let lastFinding = Math.max(lastFindingNumber, this.#highest("lastFindingNumber"));
    for (const fact of facts) {
      lastFinding = Math.max(lastFinding, highestFindingNumberIn(fact));
      const file = await this.#files.write(fact, { number: ++number, lastFindingNumber: lastFinding });
      const entry = { ...file, keys: keysOf(fact), isLost: false, fact: { ...fact, number } };
      if (fact.kind === "gate-run") await this.#dropRunsReplacedBy(entry);
      this.#entries.set(file.name, entry);
    }
    if (facts.length > 0 || this.#isIndexBehind) {
      const indexed = this.#inOrder().flatMap(({ name, keys }) => keys ? [[name, keys.join(" ")]] : []);
      await this.#files.writeIndex(Object.fromEntries(indexed));
      this.#isIndexBehind = false;
    }
    return number;
  }

  /** A gate's run repeats all that its loop still needs of the earlier ones. */
  async #dropRunsReplacedBy({ keys, fact: run }: { keys: string[]; fact: Numbered }): Promise<void> {
    const alike = this.#inOrder().filter((entry) =>
      entry.kind === "gate-run" && entry.keys && gateKeyOf(entry.keys) === gateKeyOf(keys) &&
      isOfLoop(entry.keys, run.loop)
    );
    await this.#readAll(alike);
    for (const entry of alike) {
      const { fact } = entry;
      if (fact?.kind !== "gate-run" || run.kind !== "gate-run") continue;
      if (fact.gate !== run.gate || fact.loop !== run.loop || fact.worktree !== run.worktree) continue;
      this.#files.remove(entry);
      this.#entries.delete(entry.name);
    }
  }

  /** Takes in the facts that other commands have added. The index is read first, so it names no fact that is yet to come. */
  async #refresh(): Promise<void> {
    const index = this.#hasReadIndex ? {} : await this.#files.readIndex();
    this.#hasReadIndex = true;
    const listed = new Map(this.#files.list().map((file) => [file.name, file]));
    for (const name of Object.keys(index)) {
      const file = listed.get(name) ?? parseFactName(name);
      if (file) this.#entries.set(name, { ...file, keys: index[name]?.split(" "), isLost: file.isSetAside });
    }
    for (const entry of this.#entries.values()) {
      if (listed.has(entry.name)) continue;
      if (entry.kind === "gate-run") this.#entries.delete(entry.name);
      else this.#markLost(entry);
    }
    const unindexed = [...listed.values()].filter(({ name }) => !this.#entries.has(name))
      .map((file): Entry => ({ ...file, keys: undefined, isLost: file.isSetAside }));
    for (const entry of unindexed) this.#entries.set(entry.name, entry);
    await this.#readAll(unindexed);
    for (const entry of unindexed) {
      if (!entry.fact) continue;
      entry.keys = keysOf(entry.fact);
      this.#isIndexBehind = true;
    }
  }

  async #readAll(entries: readonly Entry[]): Promise<Numbered[]> {
    const facts = await Promise.all(entries.map(async (entry) => {
      if (entry.isLost || entry.fact) return entry.fact;
      const fact = await this.#files.read(entry);
      if (fact) entry.fact = { ...fact, number: entry.number };
      else this.#markLost(entry);
      return entry.fact;
    }));
    return facts.flatMap((fact) => fact ?? []);
  }

  #markLost(entry: Entry): void {
    if (entry.isLost) return;
    entry.isLost = true;
    entry.fact = undefined;
    this.#isIndexBehind = true;
    const consequence = {
      "gate-run": "its gate has to run again",
      ruling: "what it decided has to be decided again",
    }[entry.kind] ?? "what it covered is read again";
    this.warn(`${this.#files.folder}/${entry.name} is damaged or missing, so it is set aside, and ${consequence}`);
  }

  /** The versions that a finding was raised on are in the object store of the worktree where that happened. */
  #borrowObjectsOf(facts: readonly Pick<Fact, "worktree">[]): void {
    const { loops: { folder }, objects } = this.workspace;
    if (!folder.isInHome) return;
    const others = new Set(facts.map(({ worktree }) => worktree));
    for (const worktree of [this.worktree, ...this.#borrowedFrom]) others.delete(worktree);
    for (const worktree of others) this.#borrowedFrom.add(worktree);
    if (others.size > 0) objects.borrow([...others].map((name) => `${dirname(folder.path)}/${name}/store/objects`));
  }

  #inOrder(): Entry[] {
    return [...this.#entries.values()].sort((a, b) => a.number - b.number);
  }

  #highest(field: "number" | "lastFindingNumber"): number {
    return this.#entries.values().reduce((highest, entry) => Math.max(highest, entry[field]), 0);
  }
}

/** A fact whose keys are lost could have had any. */
function hasKeyIn({ keys }: Entry, wanted: ReadonlySet<string>): boolean {
  return keys?.some((key) => wanted.has(key)) ?? true;
}

function chooseGateRuns(runs: readonly Entry[], { loop, worktree }: Pick<Policy, "loop" | "worktree">): Entry[] {
  const here = runs.filter(({ keys }) => keys && isOfWorktree(keys, worktree));
  return [...Map.groupBy(here, ({ keys = [] }) => gateKeyOf(keys)).values()].flatMap((ofGate) => {
    const own = ofGate.filter(({ keys = [] }) => isOfLoop(keys, loop));
    return own.length > 0 ? own : ofGate.slice(-FOREIGN_RUNS_PER_GATE);
  });
}

/** A lost reading may have raised a finding on what earlier ones read, and a lost ruling may have taken one back. */
function doubtedBy(lost: readonly Entry[], entries: Iterable<Entry>): Set<number> {
  const doubted = new Set<number>();
  for (const loss of lost) {
    const lostKeys = loss.keys && new Set(keysOfSubstance(loss.kind, loss.keys));
    for (const { kind, number, keys = [] } of entries) {
      if (kind === loss.kind && number < loss.number && (!lostKeys || keys.some((key) => lostKeys.has(key)))) {
        doubted.add(number);
      }
    }
  }
  return doubted;
}

function highestFindingNumberIn(fact: Fact): number {
  const ids = fact.kind === "gate-run" ? fact.reported.map(({ finding }) => finding.id) : findingIdsIn(fact);
  return ids.reduce((highest, id) => Math.max(highest, findingNumber(id) ?? 0), 0);
}
