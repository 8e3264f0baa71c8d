// `rereview import`: makes records from the transcripts that agents have already left for this repository.

import { AGENT_NAMES } from "../../config/agent_names.ts";
import { readSettings } from "../../git/local_config.ts";
import { commonDir } from "../../git/repository.ts";
import { parseSince } from "../../report/since.ts";
import { type EditCounts, type Imported, importSessions } from "../../track/import/import_sessions.ts";
import { totalCorrections } from "../../track/lines/correction_counts.ts";
import { loadRecords, type StoredRecord } from "../../track/records/record_store.ts";
import { sweepChains } from "../../track/sweep.ts";
import { count, shellWord } from "../../wording.ts";
import { userSettings } from "../agents.ts";
import { command, text, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { foldersOf } from "../tracking.ts";
import { describeCorrections } from "../views/tracking.ts";

const DEFAULT_PERIOD = "30d";
const RECORDS_SHOWN = 20;
const TRANSCRIPTS_SHOWN = 5;

export default command({
  brief: "Make records from the transcripts that agents have already left",
  description:
    "It joins their edits to this repository's commits. It calls no model, and skips work that has a record.",
  flags: {
    since: text("DATE", `Cover the commits from this day on, as in 2026-03-31 or 7d (default: ${DEFAULT_PERIOD})`),
    "dry-run": toggle("Show the records, and store nothing"),
    ...REPO_FLAG,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const home = session.requireHome();
    const since = parseSince(flags.since ?? DEFAULT_PERIOD);
    const isDryRun = flags["dry-run"] === true;
    const repository = await session.repository(flags.repo);
    const folders = new Map(AGENT_NAMES.map((agent) => [agent, foldersOf(session, agent).folder]));
    const settle = async () => {
      if (isDryRun) return [];
      const staleDays = userSettings(session).values.stale_days;
      const only = commonDir(repository);
      return (await sweepChains({ home, env: session.env, staleDays, scope: "settle", only })).warnings;
    };

    // A commit that the hooks saw must get their record, which knows more.
    const warnings = await settle();
    const userEmail = repository.programEnv.GIT_AUTHOR_EMAIL ?? (await readSettings(repository)).get("user.email");
    const ended = session.activity.begin("Reading the agents' transcripts");
    const imported = await importSessions(repository, { home, folders, since, userEmail, isDryRun });
    // This time it follows the new records through later commits.
    if (imported.records.length > 0) warnings.push(...await settle());
    ended();
    const records = isDryRun ? imported.records : [...loadRecords(imported.records.map(({ folder }) => folder))];

    const { sessions, edits, unread } = imported;
    const inRepo = flags.repo ? ` --repo ${shellWord(flags.repo)}` : "";
    let next = "rereview report --all";
    if (records.length > 0 && isDryRun) {
      next = `rereview import${flags.since ? ` --since ${shellWord(flags.since)}` : ""}${inRepo}`;
    } else if (records.length === 0 && edits.already_recorded === 0) {
      next = flags.since ? `rereview enable${inRepo}` : `rereview import --since 365d${inRepo}`;
    }
    const json = {
      dry_run: isDryRun,
      since: since.toISOString(),
      sessions,
      records: records.map(({ meta: { id, commit, subject, agents, lines, corrections } }) => (
        { id, commit, subject, agents, lines, corrections }
      )),
      corrections: totalCorrections(records.map(({ meta }) => meta)),
      edits,
      unread,
      warnings: [...new Set([...warnings, ...imported.warnings]), ...unreadWarnings(imported)],
      next,
    };
    session.print(flags, {
      json,
      text: () => [
        sessionsLine(sessions, since, [...folders.values()]),
        ...recordLines(records, isDryRun),
        ...leftOutLines(edits),
        ...isDryRun ? [] : analysisLines(records),
      ],
    });
    return EXIT.done;
  },
});

function sessionsLine(sessions: Imported["sessions"], since: Date, folders: readonly string[]): Line {
  const found = Object.entries(sessions).filter(([, amount]) => amount > 0);
  const period = `this repository since ${since.toISOString().slice(0, 10)}`;
  if (found.length === 0) return `No stored session has edited ${period}. Looked in ${folders.join(", ")}`;
  return `Sessions that edited ${period}: ${found.map(([agent, amount]) => `${agent} ${amount}`).join(", ")}`;
}

function recordLines(records: readonly StoredRecord[], isDryRun: boolean): Line[] {
  if (records.length === 0) return ["Nothing to import"];
  const describe = (some: readonly StoredRecord[]) =>
    describeCorrections(totalCorrections(some.map(({ meta }) => meta)));
  const hidden = records.length - RECORDS_SHOWN;
  return [
    `${isDryRun ? "Would import" : "Imported"} ${count(records.length, "commit")}: ${describe(records)}`,
    ...hidden > 0 ? [`  ${hidden} earlier ones are listed with --json`] : [],
    ...records.slice(-RECORDS_SHOWN).map((
      record,
    ): Line => ["  ", ["cyan", record.meta.commit.slice(0, 12)], `  ${describe([record])}  `, [
      "dim",
      record.meta.subject,
    ]]),
  ];
}

function leftOutLines(edits: EditCounts): Line[] {
  const reasons: [number, string][] = [
    [edits.already_recorded, "already recorded"],
    [edits.in_no_commit, "in no commit"],
    [edits.not_rebuilt, "could not be rebuilt"],
    [edits.no_agent_work, "undone or rereview's own"],
    [edits.refused, "refused or failed"],
  ];
  const parts = reasons.filter(([amount]) => amount > 0).map(([amount, reason]) => `${amount} ${reason}`);
  return parts.length > 0 ? [`Edits left out: ${parts.join(", ")}`] : [];
}

/** An import can hold hundreds of records, so nothing spends a call on them unasked. */
function analysisLines(records: readonly StoredRecord[]): Line[] {
  const pending = records.filter(({ analysis }) => analysis.status === "pending").length;
  if (pending === 0) return [];
  return [`To have your agent classify the corrections, in ${count(pending, "call")}, run: rereview analyze`];
}

function unreadWarnings({ unread: { transcripts, lines } }: Imported): string[] {
  const hidden = transcripts.length - TRANSCRIPTS_SHOWN;
  return [
    ...transcripts.slice(0, TRANSCRIPTS_SHOWN).map(({ path, reason }) => `Cannot read ${path}: ${reason}`),
    ...hidden > 0 ? [`Cannot read ${count(hidden, "more transcript")}, which --json lists`] : [],
    ...lines.map(({ why, count: amount, first }) => `Left out ${count(amount, "line")} ${why}. The first is ${first}`),
  ];
}
