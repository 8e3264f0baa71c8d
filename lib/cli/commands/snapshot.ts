// `rereview snapshot`: takes the next pass of the loop, and lists the slices that must be read.

import { readRecord } from "../../store/files.ts";
import { RunRecordSchema, type SnapshotEntry } from "../../store/formats/pass.ts";
import { type Snapshot, takePass } from "../../snapshot/pass.ts";
import { count, someOf } from "../../wording.ts";
import { command, hidden, positive, text, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { CHANGE_FLAGS, changeRequest, openWorkspace, OUTPUT_FLAGS } from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { capped, heading } from "../views/change.ts";

export default command({
  brief: "Take the next snapshot: what changed, and what must be read again",
  description: "With no --mode, the change is the commits since the base and the worktree, together.",
  flags: {
    restart: toggle("End the running loop, and start a new one"),
    "final-pass": toggle("Plan the final_always gates too, and cache nothing"),
    "previous-run-record": text("FILE", "A snapshot that you have reviewed; its unchanged slices are reused"),
    pass: positive("This snapshot's number; 1 restarts the loop"),
    ...CHANGE_FLAGS,
    ...OUTPUT_FLAGS,
    baseline: hidden(text("REV", "")),
    "write-run-record": hidden(toggle("")),
    "include-repo-map": hidden(toggle("")),
    "repo-map-limit": hidden(text("N", "")),
  },
  async run(session, flags) {
    const named = flags.pass === 1 || flags.restart ? undefined : flags["previous-run-record"];
    const hint = "Name the run_record_path of an earlier snapshot, or leave the flag out";
    const previous = named ? readRecord(session.path(named), RunRecordSchema, { what: "run record", hint }) : undefined;
    const wantsMap = flags["include-repo-map"] || flags["repo-map-limit"] !== undefined;
    const snapshot = await takePass(await openWorkspace(session, flags), {
      ...changeRequest(session, flags),
      baseline: flags.baseline,
      pass: flags.pass,
      restart: flags.restart,
      finalPass: flags["final-pass"],
      previous,
      warnings: wantsMap ? ["--include-repo-map and --repo-map-limit are ignored: rereview makes no repo map"] : [],
    });
    session.print(flags, { json: snapshot, text: () => describe(snapshot), pipesJson: true });
    return EXIT.done;
  },
});

const PATHS_SHOWN_PER_SLICE = 15;

function describe(snapshot: Snapshot): Line[] {
  const lines = heading(`Snapshot ${snapshot.pass}${snapshot.final_pass ? " (final)" : ""}`, snapshot, "id");
  const labelOf = pathLabels(snapshot);
  const reasonsToRead = new Map(Object.entries(snapshot.reuse_forbidden_slices));
  for (const { id, risk, paths } of snapshot.slices) {
    const reasons = reasonsToRead.get(id);
    let details = `  ${risk} risk, ${count(paths.length, "file")}`;
    if (reasons) details += `: ${reasons.join("; ")}`;
    if (snapshot.reused_slices.includes(id)) {
      lines.push([["green", "reused "], ["bold", id], ["dim", details]]);
      continue;
    }
    lines.push([["yellow", "read   "], ["bold", id], ["dim", details]]);
    const rows = paths.map((path): Line => [`    ${path}`, ["dim", `  ${labelOf(path)}`]]);
    lines.push(...capped(rows, PATHS_SHOWN_PER_SLICE));
  }
  if (snapshot.previous_snapshot_id) {
    lines.push(`Changed since the last snapshot: ${someOf(snapshot.changed_since_last_pass) || "nothing"}`);
  }
  if (snapshot.planned_gates.length > 0) lines.push(`Gates: ${snapshot.planned_gates.join(", ")}`);
  return lines;
}

/** Says what happened to a path, as in "committed A, unstaged M". */
function pathLabels(snapshot: Snapshot): (path: string) => string {
  const reverted = new Set(snapshot.reverted);
  const entries = Object.values(snapshot.entries).flat();
  const entriesByPath = Map.groupBy(entries, ({ path }) => path);
  const newNames = new Map(entries.map(({ old_path, path }) => [old_path, path]));
  return (path) => {
    if (reverted.has(path)) return "reverted";
    const own = entriesByPath.get(path);
    if (own) return own.map(entryLabel).join(", ");
    return newNames.has(path) ? `renamed to ${newNames.get(path)}` : "";
  };
}

function entryLabel({ scope, status_kind }: SnapshotEntry): string {
  if (scope === "untracked") return "untracked";
  return `${scope === "merge_base_to_head" ? "committed" : scope} ${status_kind}`;
}
