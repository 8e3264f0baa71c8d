// What `status` shows of tracking: the work in the chain, and the latest records. Nothing here writes.

import { describeFailure } from "../failure.ts";
import { isSwitchedOn } from "../git/local_config.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import type { Chain } from "../store/formats/chain.ts";
import type { Analysis, RecordMeta } from "../store/formats/tracked_record.ts";
import { hasFirstVersion } from "./chain/actors.ts";
import { chainFolder, readChain } from "./chain/chain_file.ts";
import { hasAgentWork, isUncommitted } from "./lines/file_history.ts";
import { loadRecords, recordFolders, recordsFolder, type StoredRecord } from "./records/record_store.ts";

const RECORDS_SHOWN = 3;

export interface RecordSummary
  extends Pick<RecordMeta, "id" | "commit" | "subject" | "pass_through" | "lines" | "corrections"> {
  folder: string;
  analysis: Analysis["status"];
}

export interface ChainSummary {
  base: string | null;
  first_version: boolean;
  snapshots: number;
  /** The uncommitted files that the agent has worked on. */
  files: string[];
  feedback: number;
  sessions: number;
  turn_open: boolean;
  /** HEAD has moved, and no hook has seen it yet. */
  unsettled: boolean;
}

export interface TrackingStatus {
  enabled: boolean;
  chain: ChainSummary | null;
  records: RecordSummary[];
}

export function isEnabled(gitSettings: ReadonlyMap<string, string>): boolean {
  return isSwitchedOn(gitSettings, "rereview.enabled");
}

export function summariseRecord({ folder, meta, analysis }: StoredRecord): RecordSummary {
  const { id, commit, subject, pass_through, lines, corrections } = meta;
  return { id, commit, subject, pass_through, lines, corrections, folder, analysis: analysis.status };
}

/** What is damaged is named in `warnings`. */
export async function trackingStatus(
  repository: Repository,
  { home, enabled, warnings }: { home: string | undefined; enabled: boolean; warnings: string[] },
): Promise<TrackingStatus> {
  if (!home) return { enabled, chain: null, records: [] };
  const folders = recordFolders(await recordsFolder(home, commonDir(repository))).slice(-RECORDS_SHOWN).reverse();
  const records = [...loadRecords(folders, { warnings })].map(summariseRecord);
  let chain: ChainSummary | null = null;
  try {
    const stored = readChain(await chainFolder(home, repository.root));
    if (stored && "value" in stored) chain = summariseChain(stored.value, repository.head);
    else if (stored) warnings.push(`${stored.damage}. The next hook rebuilds it, or run: rereview sweep`);
  } catch (error) {
    warnings.push(describeFailure(error));
  }
  return { enabled, chain, records };
}

function summariseChain(chain: Chain, head: string | null): ChainSummary {
  const written = chain.tracks.filter(hasAgentWork);
  let firstVersionStep = Infinity;
  for (const { edits } of written) {
    const first = edits.find(({ actor }) => actor !== "before");
    if (first) firstVersionStep = Math.min(firstVersionStep, first.step);
  }
  return {
    base: chain.base,
    first_version: hasFirstVersion(chain),
    snapshots: new Set(chain.tracks.flatMap(({ edits }) => edits.map(({ step }) => step))).size,
    files: written.filter(isUncommitted).map(({ path }) => path),
    feedback: chain.prompts.filter(({ step, record }) => step >= firstVersionStep && !record).length,
    sessions: chain.sessions.length,
    turn_open: chain.sessions.some(({ turn }) => turn),
    unsettled: chain.head !== head,
  };
}
