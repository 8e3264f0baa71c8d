import { readRecord } from "../../store/files.ts";
import { RunRecordSchema } from "../../store/formats/pass.ts";
import { type Snapshot, takePass } from "../../snapshot/pass.ts";
import { count, someOf } from "../../wording.ts";
import { command, hidden, positive, text, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { CHANGE_FLAGS, changeRequest, openWorkspace, OUTPUT_FLAGS } from "../shared_flags.ts";
import type { Line } from "../terminal.ts";
import { capped, heading } from "../views/change.ts";

export default command({
  brief: "Take the next pass: what changed, and what must be read again",
  description: "With no --mode, the change is the commits since the base and the worktree, together.",
  flags: {
    restart: toggle("End the running loop, and start at pass 1"),
    "final-pass": toggle("Plan the final_always gates too, and cache nothing"),
    "previous-run-record": text("FILE", "A pass that you have reviewed; its unchanged slices are reused"),
    pass: positive("This pass's number; 1 restarts the loop"),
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

function describe(snapshot: Snapshot): Line[] {
  const { changed_since_last_pass: changed, planned_gates: gates } = snapshot;
  const reverted = new Set(snapshot.reverted);
  const entries = Object.values(snapshot.entries).flat();
  const states = Map.groupBy(entries, ({ path }) => path);
  const renamed = new Map(entries.map(({ old_path, path }) => [old_path, path]));
  const stateOf = (path: string) =>
    reverted.has(path) ? "reverted" : states.get(path)?.map(({ scope, status_kind }) => {
      return scope === "untracked" ? scope : `${scope === "merge_base_to_head" ? "committed" : scope} ${status_kind}`;
    }).join(", ") ?? (renamed.has(path) ? `renamed to ${renamed.get(path)}` : "");
  const slices = snapshot.slices.flatMap(({ id, risk, paths }): Line[] => {
    const reused = snapshot.reused_slices.includes(id);
    const why = Object.hasOwn(snapshot.reuse_forbidden_slices, id)
      ? `: ${snapshot.reuse_forbidden_slices[id]!.join("; ")}`
      : "";
    const title: Line = [reused ? ["green", "reused "] : ["yellow", "read   "], ["bold", id], [
      "dim",
      `  ${risk} risk, ${count(paths.length, "file")}${why}`,
    ]];
    return reused
      ? [title]
      : [title, ...capped(paths.map((path): Line => [`    ${path}`, ["dim", `  ${stateOf(path)}`]]), 15)];
  });
  return [
    ...heading(`Pass ${snapshot.pass}${snapshot.final_pass ? " (final)" : ""}`, snapshot),
    ...slices,
    ...snapshot.previous_snapshot_id ? [`Changed since the last pass: ${someOf(changed) || "nothing"}`] : [],
    ...gates.length ? [`Gates: ${gates.join(", ")}`] : [],
  ];
}
