// Reads what format version 1 stored for one worktree. A damaged file is left out, with a warning of what that means.

import type * as v from "valibot";
import { digestValue } from "../../digest.ts";
import { exists, namesIn } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { listRefs } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { NewerFormat, readRecord } from "../../store/files.ts";
import { type Verdict, VerdictSchema } from "../../store/formats/acceptance.ts";
import { type Loop, LoopSchema } from "../../store/formats/loop.ts";
import {
  type AcceptanceV1,
  AcceptanceV1Schema,
  type LedgerV1,
  LedgerV1Schema,
  type ReviewStateV1,
  ReviewStateV1Schema,
  type RunRecordV1,
  RunRecordV1Schema,
} from "../../store/formats/version_1.ts";
import { oldAcceptances, oldReviewStates, type WorktreeFolder } from "./old_files.ts";

export interface OldLedger extends LedgerV1 {
  /** Nobody knows which findings it had, so nothing beside it may count as read. */
  isDamaged: boolean;
}

export interface OldAcceptance {
  folder: string;
  record: AcceptanceV1;
  /** Oldest first, without the damaged ones. */
  verdicts: Verdict[];
  ledger: OldLedger;
  state: ReviewStateV1 | undefined;
}

export interface OldWorktree extends WorktreeFolder {
  ledger: OldLedger;
  /** By the file's name without `.json`, which starts with its loop's key. Undefined for a damaged one. */
  states: Map<string, ReviewStateV1 | undefined>;
  /** By the loop's key. */
  loops: Map<string, Loop>;
  /** The key of each branch's loop, whether or not it has one. Null stands for a detached HEAD. */
  loopKeys: Map<string | null, string>;
  /** Oldest first. */
  runs: RunRecordV1[];
  acceptances: OldAcceptance[];
  warnings: string[];
}

export async function readOldWorktree(folder: WorktreeFolder, repository: Repository): Promise<OldWorktree> {
  const { path, root } = folder;
  const files = new OldFiles();
  const ledger = files.ledgerIn(path);
  const states = new Map<string, ReviewStateV1 | undefined>();
  for (const name of oldReviewStates(path)) {
    const consequence = "Its content is read again, and a spec has to be named again with --spec FILE";
    const state = files.read(`${path}/reviews/${name}`, ReviewStateV1Schema, "review state", consequence);
    states.set(name.replace(".json", ""), state);
  }

  // Loops and run records stay where they are, and whoever needs a damaged one warns of it.
  const loops = new Map<string, Loop>();
  for (const name of namesIn(`${path}/loops`).filter((name) => name.endsWith(".json"))) {
    const loop = files.read(`${path}/loops/${name}`, LoopSchema, "loop file");
    if (loop) loops.set(name.replace(".json", ""), loop);
  }
  const runs = namesIn(`${path}/runs`).flatMap((name) =>
    files.read(`${path}/runs/${name}/run-record.json`, RunRecordV1Schema, "run record") ?? []
  );

  const branches = new Set([null, ...ledger.findings.map(({ branch }) => branch)]);
  for (const { name } of await listRefs(repository, ["refs/heads/"])) branches.add(name.slice("refs/heads/".length));
  for (const { branch } of loops.values()) branches.add(branch);
  const loopKeys = new Map<string | null, string>();
  for (const branch of branches) loopKeys.set(branch, (await digestValue([root, branch])).slice(7, 31));

  const acceptances = oldAcceptances(path).flatMap((id) => readAcceptance(`${path}/accept/${id}`, files) ?? []);
  return { ...folder, ledger, states, loops, loopKeys, runs, acceptances, warnings: files.warnings };
}

function readAcceptance(folder: string, files: OldFiles): OldAcceptance | undefined {
  const consequence = "Its charter has to be frozen again";
  const record = files.read(`${folder}/acceptance.json`, AcceptanceV1Schema, "record of acceptance", consequence);
  if (!record) return undefined;
  const verdicts = namesIn(`${folder}/verdicts`).filter((name) => name.endsWith(".json"))
    .flatMap((name) => files.read(`${folder}/verdicts/${name}`, VerdictSchema, "verdict") ?? []);
  // An acceptance worked under one name on every branch, so it has one review state.
  const engine = `${folder}/engine`;
  const [state] = oldReviewStates(engine).map((name) =>
    files.read(`${engine}/reviews/${name}`, ReviewStateV1Schema, "review state", "Its content is read again")
  );
  return { folder, record, verdicts, ledger: files.ledgerIn(engine), state };
}

class OldFiles {
  readonly warnings: string[] = [];

  /** Undefined for a file that is missing or damaged. Damage gives a warning only if it has a `consequence`. */
  read<S extends v.GenericSchema>(
    path: string,
    schema: S,
    what: string,
    consequence?: string,
  ): v.InferOutput<S> | undefined {
    if (!exists(path)) return undefined;
    try {
      return readRecord(path, schema, { what, kind: "broken", hint: "" });
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof NewerFormat) throw error;
      if (consequence) this.warnings.push(`${error.message}. It is set aside under version-1/. ${consequence}`);
      return undefined;
    }
  }

  ledgerIn(folder: string): OldLedger {
    const path = `${folder}/ledger.json`;
    const consequence = "Its findings and dismissals are lost, so what was reviewed is read again";
    const ledger = this.read(path, LedgerV1Schema, "ledger", consequence);
    if (ledger) return { ...ledger, isDamaged: false };
    return { schema: 1, next_number: 1, findings: [], isDamaged: exists(path) };
  }
}
