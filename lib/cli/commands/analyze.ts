import { basename } from "pathe";
import { exists, isFolder, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { openAnyWorktree } from "../../git/repository.ts";
import type { Analysis } from "../../store/formats/tracked_record.ts";
import { StateFolder } from "../../store/state_folder.ts";
import { analyse } from "../../track/analysis.ts";
import { log } from "../../track/log.ts";
import { allRecordFolders, loadRecord, loadRecords } from "../../track/records/record_store.ts";
import { count, someOf } from "../../wording.ts";
import { AGENT_FLAG, openAgentClient, refuseInsideCall, userSettings } from "../agents.ts";
import { command, hidden, toggle } from "../command.ts";
import { catchInterruption } from "../interruption.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG } from "../shared_flags.ts";
import type { Line } from "../terminal.ts";

export default command({
  brief: "Have the analyst classify what review changed",
  description: "This follows every reviewed commit by itself. Run it when that failed, or to analyse a record again.",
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
    const folders = named.length > 0 ? named.map((name) => findRecord(session, name)) : [
      ...loadRecords(allRecordFolders(home), warnings).filter(({ analysis }) => analysis.status === "pending").map((
        { folder },
      ) => folder),
    ];
    using interruption = catchInterruption();
    const client = openAgentClient(session, { root: home, programEnv: session.env }, {
      agent: flags.agent,
      signal: interruption.signal,
    });
    if (folders.length > 0 && !client.agentFor("analyst")) {
      throw new Failure("usage", "No agent is configured", "rereview config set agent claude");
    }

    const records: (Analysis & { id: string; folder: string })[] = [];
    let hint: string | undefined;
    for (const folder of folders) {
      if (interruption.signal.aborted) return interruption.exitCode()!;
      // Whoever waited here finds the record analysed.
      using _lock = await new StateFolder(`${folder}/..`).lock(
        ".analysis.lock",
        () => session.progress("waiting for another analysis"),
      );
      const record = loadRecord(folder);
      const { meta, analysis: { status } } = record;
      const isDue = status === "pending" || (status === "done" && named.length > 0 && !flags.detached);
      const root = isFolder(meta.root) ? meta.root : (await openAnyWorktree(meta.common_dir, session.env))?.root;
      client.options.root = root ?? folder;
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
      ...records.flatMap(({ id, status, changes }): Line[] => [
        [
          ["cyan", id],
          `  ${{ done: "model-labelled:", pending: "still pending", "not-needed": "review changed nothing" }[status]}`,
        ],
        ...changes.map(({ category, file, summary }) => `    ${category}  ${file}  ${summary}`),
      ]),
    ];
    session.print(flags, {
      json: { records, calls: client.calls, warnings, next: hint ? `${hint}: rereview analyze` : "rereview report" },
      text,
    });
    return hint ? EXIT.broken : EXIT.done;
  },
});

function findRecord(session: Session, name: string): string {
  if (exists(`${name}/meta.json`)) return realPath(name)!;
  // An id ends in the start of its commit's hash.
  const isMeant = (id: string) =>
    id.startsWith(name) || (name.length >= 7 && id.slice(-12).startsWith(name.slice(0, 12)));
  const found = allRecordFolders(session.requireHome()).filter((folder) => isMeant(basename(folder)));
  if (found.length === 1) return found[0]!;
  const problem = found.length > 0 ? `${name} could mean ${someOf(found)}` : `There is no record ${name}`;
  throw new Failure("usage", problem, "Find its id with: rereview report --all --no-ai");
}
