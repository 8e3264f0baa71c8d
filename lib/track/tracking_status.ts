import { isSwitchedOn } from "../git/local_config.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import { describeFailure } from "../failure.ts";
import type { Analysis, RecordMeta } from "../store/formats/tracked_record.ts";
import { hasFirstVersion } from "./chain/actors.ts";
import { chainFolder, readChain } from "./chain/open_chain.ts";
import { loadRecords, recordFolders, recordsFolder, type StoredRecord } from "./records/record_store.ts";
import { hasAgentWork, isUncommitted } from "./lines/file_history.ts";

const RECORDS_SHOWN = 3;

export interface RecordSummary extends Pick<RecordMeta, "id" | "commit" | "subject" | "pass_through" | "lines"> {
  folder: string;
  analysis: Analysis["status"];
}

export interface TrackingStatus {
  enabled: boolean;
  chain: {
    base: string | null;
    first_version: boolean;
    snapshots: number;
    /** Uncommitted, and the agent has worked on them. */
    files: string[];
    feedback: number;
    sessions: number;
    turn_open: boolean;
    /** HEAD has moved, and no hook has seen it yet. */
    unsettled: boolean;
  } | null;
  records: RecordSummary[];
}

export function isEnabled(gitSettings: ReadonlyMap<string, string>): boolean {
  return isSwitchedOn(gitSettings, "rereview.enabled");
}

export function summaryOf(
  { folder, meta: { id, commit, subject, pass_through, lines }, analysis }: StoredRecord,
): RecordSummary {
  return { id, commit, subject, pass_through, lines, folder, analysis: analysis.status };
}

/** Only reads. What is damaged is named in `warnings`. */
export async function trackingStatus(
  repository: Repository,
  { home, enabled, warnings }: { home: string | undefined; enabled: boolean; warnings: string[] },
): Promise<TrackingStatus> {
  if (!home) return { enabled, chain: null, records: [] };
  const folders = recordFolders(await recordsFolder(home, commonDir(repository))).slice(-RECORDS_SHOWN).reverse();
  const standing: TrackingStatus = {
    enabled,
    chain: null,
    records: [...loadRecords(folders, warnings)].map(summaryOf),
  };
  try {
    const chain = readChain(await chainFolder(home, repository.root));
    if (!chain) return standing;
    const written = chain.tracks.filter(hasAgentWork);
    const first = written.reduce(
      (least, { edits }) => Math.min(least, edits.find(({ actor }) => actor !== "before")!.step),
      Infinity,
    );
    standing.chain = {
      base: chain.base,
      first_version: hasFirstVersion(chain),
      snapshots: new Set(chain.tracks.flatMap(({ edits }) => edits.map(({ step }) => step))).size,
      files: written.filter(isUncommitted).map(({ path }) => path),
      feedback: chain.prompts.filter(({ step, record }) => step >= first && !record).length,
      sessions: chain.sessions.length,
      turn_open: chain.sessions.some(({ turn }) => turn),
      unsettled: chain.head !== repository.head,
    };
  } catch (error) {
    warnings.push(describeFailure(error));
  }
  return standing;
}
