// What tracking costs: an agent's hooks, and a report on many records.

import { writeDemoRecords } from "../support/demo_home.ts";
import { againstFloor, emptyDeno, medians, peakMegabytes, report, verdict } from "./measure.ts";

function hookOf(repo, event) {
  const { command } = repo.readJson(`${repo.box.home}/.claude/settings.json`).hooks[event][0].hooks[0];
  const payload = { session_id: "s", hook_event_name: event, cwd: repo.root, prompt: "Go on" };
  const input = repo.box.at(".").write({ [`${event}.json`]: payload }).path(`${event}.json`);
  return ["sh", "-c", `exec <'${input}'; ${command}`];
}

export function benchHooks(repo, name, fix) {
  repo.expect(0, "setup", "--agent", "claude");
  const [prompt, stop] = [hookOf(repo, "UserPromptSubmit"), hookOf(repo, "Stop")];
  const off = medians(repo, { hook: { argv: stop }, deno: emptyDeno(repo.box) });
  report("hook where tracking is off / empty Deno start", off.hook, off.deno, 0.5);

  repo.with({ env: { REREVIEW_NO_AI: "true" } }).expect(0, "enable");
  writeDemoRecords(`${repo.box.home}/.rereview`, 10_000);
  repo.sh("sync; sleep 2");
  report(`${name} / floor`, ...againstFloor(repo, { argv: prompt, before: fix }), 2, peakMegabytes(repo, prompt));
  report(
    "  a stop that takes a snapshot",
    ...againstFloor(repo, { argv: stop, before: () => (repo.must(prompt), fix()) }),
    2,
  );
  repo.expect(0, "uninstall", "--purge");
}

export function benchReport(box, name) {
  const [few, many] = [1_000, 10_000].map((count) => {
    writeDemoRecords(`${box.folder}/home${count}`, count);
    return { argv: ["env", `REREVIEW_HOME=${box.folder}/home${count}`, ...box.argv(), "report", "--all", "--no-ai"] };
  });
  const times = medians(box.at("."), { few, many }, 5);
  report(name, times.many, times.few, 12);
  const peak = peakMegabytes(box.at("."), many.argv);
  if (peak) console.log(`  its peak memory: ${peak.toFixed(0)} MB, target 300: ${verdict(peak < 300)}`);
}
