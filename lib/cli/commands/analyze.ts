// `rereview analyze`: runs the analyst on the named records, or on all that are pending.

import { basename, dirname } from "pathe";
import { exists, isFolder, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { openAnyWorktree } from "../../git/repository.ts";
import type { Analysis, RecordMeta } from "../../store/formats/tracked_record.ts";
import { StateFolder } from "../../store/state_folder.ts";
import { analyse } from "../../track/analysis.ts";
import { log } from "../../track/log.ts";
import { allRecordFolders, loadRecord, loadRecords } from "../../track/records/record_store.ts";
import { followCommits } from "../../track/sweep.ts";
import { count, someOf } from "../../wording.ts";
import { AGENT_FLAG, openAgentClient, refuseInsideCall, userSettings } from "../agents.ts";
import { command, hidden, toggle } from "../command.ts";
import { catchInterruption } from "../interruption.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG } from "../common_flags.ts";
import type { Line } from "../terminal.ts";

type AnalysedRecord = Analysis & { id: string; folder: string };

const STATUS_WORDS: Record<Analysis["status"], string> = {
  done: "model-labelled:",
  pending: "still pending",
  "not-needed": "nothing was corrected",
};

export default command({
  brief: "Have your agent classify the corrections in records",
  description:
    "This runs by itself after each commit with a correction. Run it after an import, when that run failed, or to analyse a record again.",
  positional: { placeholder: "RECORD", brief: "An id or a folder (default: all that are pending)" },
  flags: { ...AGENT_FLAG, detached: hidden(toggle("Started by a hook")), ...JSON_FLAG },
  async run(session, flags, named) {
    refuseInsideCall(session);
    const home = session.requireHome();
    const settings = userSettings(session).values;
    if (settings.no_ai && !flags.agent) {
      throw new Failure("usage", "The setting no_ai is on", "rereview config unset no_ai");
    }
    const warnings: string[] = [];
    if (named.length === 0) await followCommits({ home, env: session.env }, warnings);
    const folders = named.length > 0 ? named.map((name) => findRecord(session, name)) : pendingFolders(home, warnings);
    using interruption = catchInterruption();
    const client = openAgentClient(session, { root: home, programEnv: session.env }, {
      agent: flags.agent,
      signal: interruption.signal,
    });
    if (folders.length > 0 && !client.agentFor("analyst")) {
      throw new Failure("usage", "No agent is configured", "rereview config set agent claude");
    }

    const records: AnalysedRecord[] = [];
    let hint: string | undefined;
    for (const folder of folders) {
      const interrupted = interruption.exitCode();
      if (interrupted !== undefined) return interrupted;
      // Only one analysis runs at a time in a repository, so whoever waited here finds the record analysed.
      using _lock = await new StateFolder(dirname(folder)).lock(
        ".analysis.lock",
        () => session.progress("waiting for another analysis"),
      );
      const record = loadRecord(folder, { warnings, repairIn: home });
      const { meta, analysis: { status } } = record;
      const isAskedAgain = status === "done" && named.length > 0 && !flags.detached;
      const isDue = status === "pending" || isAskedAgain;
      client.options.root = await findWorktree(session, meta) ?? folder;
      const failure = isDue ? await analyse(record, client, settings) : undefined;
      records.push({ id: meta.id, folder, ...record.analysis });
      if (!failure) continue;
      hint = failure.hint;
      warnings.push(`${meta.id}: ${failure.error}`);
      log(home, "analysis", `${meta.id}: ${failure.error}`);
      if (client.calls.length >= settings.max_calls) break;
    }
    const text = (): Line[] => [
      `Made ${count(client.calls.length, "call")} for ${count(folders.length, "record")}`,
      ...records.flatMap(analysisLines),
    ];
    session.print(flags, {
      json: { records, calls: client.calls, warnings, next: hint ? `${hint}: rereview analyze` : "rereview report" },
      text,
    });
    return hint ? EXIT.broken : EXIT.done;
  },
});

function pendingFolders(home: string, warnings: string[]): string[] {
  const records = loadRecords(allRecordFolders(home), { warnings, repairIn: home });
  return [...records.filter(({ analysis }) => analysis.status === "pending").map(({ folder }) => folder)];
}

function findRecord(session: Session, name: string): string {
  const folder = exists(`${name}/meta.json`) ? realPath(name) : undefined;
  if (folder) return folder;
  // An id ends in the start of its commit's hash.
  const isMeant = (id: string) =>
    id.startsWith(name) || (name.length >= 7 && id.slice(-12).startsWith(name.slice(0, 12)));
  const found = allRecordFolders(session.requireHome()).filter((other) => isMeant(basename(other)));
  const [first] = found;
  if (first && found.length === 1) return first;
  const problem = first ? `${name} could mean ${someOf(found)}` : `There is no record ${name}`;
  throw new Failure("usage", problem, "Find its id with: rereview report --all --no-ai");
}

/** The analyst reads the code around a change, so it runs in the record's worktree, or else in another of its clone. */
async function findWorktree(session: Session, { root, common_dir }: RecordMeta): Promise<string | undefined> {
  if (isFolder(root)) return root;
  return (await openAnyWorktree(common_dir, session.env))?.root;
}

function analysisLines({ id, status, changes }: AnalysedRecord): Line[] {
  return [
    [["cyan", id], `  ${STATUS_WORDS[status]}`],
    ...changes.map(({ category, file, summary }) => `    ${category}  ${file}  ${summary}`),
  ];
}
