// `rereview inspect`: summarises a stored snapshot or run record. It writes no state.

import { resolve } from "pathe";
import { Failure } from "../../failure.ts";
import { readRecord } from "../../store/files.ts";
import { type RunRecord, RunRecordSchema, type SnapshotDocument, SnapshotSchema } from "../../store/formats/pass.ts";
import { LoopStore } from "../../store/loop_store.ts";
import { openStateFolder } from "../../store/state_folder.ts";
import { choice, command, text, type Values } from "../command.ts";
import { EXIT, nextLine, type Session } from "../session.ts";
import { JSON_FLAG, refuseBoth, STATE_FLAGS } from "../common_flags.ts";

const HINT = "Leave the flag out to inspect the latest snapshot";

export default command({
  brief: "Summarise a stored snapshot (default: the latest)",
  flags: {
    snapshot: text("FILE", "A snapshot.json"),
    "run-record": text("FILE", "A run-record.json"),
    ...STATE_FLAGS,
    ...JSON_FLAG,
    format: choice(["markdown", "json"], "Default: markdown"),
  },
  async run(session, flags) {
    refuseBoth(flags, "snapshot", "run-record");
    const summary = await summarise(session, flags);
    const next = "rereview status";
    if (flags.json || flags.format === "json") {
      session.out.json({ ...summary, next });
    } else {
      // Scripts written for review-fix-loop read this heading from a pipe.
      const title = `# ${session.out.isTerminal ? "rereview" : "review-fix-loop"} ${summary.kind}`;
      session.out.lines([
        title,
        "",
        ...Object.entries(summary).map(([key, value]) => `- ${key}: ${asMarkdown(value)}`),
      ]);
      session.err.lines([nextLine(next)]);
    }
    return EXIT.done;
  },
});

type InspectFlags = Values<typeof STATE_FLAGS> & { snapshot?: string; "run-record"?: string };

async function summarise(session: Session, flags: InspectFlags): Promise<Summary> {
  const { snapshot, "run-record": record } = flags;
  if (snapshot) {
    return summariseSnapshot(readRecord(session.path(snapshot), SnapshotSchema, { what: "snapshot", hint: HINT }));
  }
  if (record) {
    return summariseRecord(readRecord(session.path(record), RunRecordSchema, { what: "run record", hint: HINT }));
  }
  return summariseRecord(await latestRecord(session, flags));
}

async function latestRecord(session: Session, flags: Values<typeof STATE_FLAGS>): Promise<RunRecord> {
  const repository = await session.repository(flags.repo);
  const cacheDir = flags["cache-dir"] && resolve(repository.root, flags["cache-dir"]);
  const folder = await openStateFolder(repository, { home: session.home, cacheDir, readOnly: true });
  const loops = await LoopStore.open(folder, repository);
  const record = loops.readRun(loops.readLoop()?.last_run);
  session.warn(loops.warnings);
  if (!record) throw new Failure("usage", "No snapshot has been taken on this branch", "rereview snapshot");
  return record;
}

type Summary = { kind: string } & Record<string, unknown>;

function summariseSnapshot(snapshot: SnapshotDocument): Summary {
  const { snapshot_id, mode, pass, final_pass = false, must_reload, planned_gates, reloaded_slices, reused_slices } =
    snapshot;
  const entries = Object.fromEntries(Object.entries(snapshot.entries).map(([scope, list]) => [scope, list.length]));
  const repo_map_files = (snapshot.repo_map as { files?: unknown[] } | undefined)?.files?.length ?? 0;
  return {
    kind: "snapshot",
    snapshot_id,
    mode,
    pass,
    final_pass,
    entries,
    must_reload,
    planned_gates,
    reloaded_slices,
    reused_slices,
    repo_map_files,
  };
}

function summariseRecord(record: RunRecord): Summary {
  const { run_id, snapshot_id, mode, pass, final_pass = false, stop_decision, planned_gates } = record;
  const gates = record.gates.map(({ id, status, exit_code }) => ({ id, status, exit_code }));
  return {
    kind: "run-record",
    run_id,
    snapshot_id,
    mode,
    pass,
    final_pass,
    stop_decision,
    planned_gates,
    gates,
    diagnostics: record.diagnostics.length,
  };
}

function asMarkdown(value: unknown): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return value.map(asMarkdown).join(", ") || "-";
  if (typeof value !== "object") return String(value);
  return Object.entries(value).map(([key, member]) => `${key}=${asMarkdown(member)}`).join(", ") || "-";
}
