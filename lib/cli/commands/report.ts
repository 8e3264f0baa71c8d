import { dirname } from "pathe";
import { totalCost } from "../../agent/caller.ts";
import { Failure } from "../../failure.ts";
import { commonDir } from "../../git/repository.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../../record/files.ts";
import { markdownReport } from "../../report/markdown_report.ts";
import type { Report } from "../../report/report.ts";
import { moveReportMark, readReportMark, readRows } from "../../report/rows.ts";
import { parseSince } from "../../report/since.ts";
import { findThemes } from "../../report/themes.ts";
import { isDefect, problemsOf, totalsOf } from "../../report/totals.ts";
import { allRecordFolders, recordFolders, recordsFolder, repoName } from "../../track/records.ts";
import { sweepChains } from "../../track/sweep.ts";
import { AGENT_FLAG, openCaller, userSettings } from "../agents.ts";
import { command, text, toggle } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { catchInterruption } from "../interruption.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG } from "../shared_flags.ts";

export default command({
  brief: "Report what review changed in agents' work, and what recurs",
  description:
    "It covers every repository's records since the previous report. With --all, --since or --repo, it leaves that mark where it is.",
  flags: {
    all: toggle("Cover every record"),
    since: text("DATE", "Cover the commits from this day on, as in 2026-03-31 or 7d"),
    repo: text("DIR", "Cover only this repository"),
    out: text("FILE", "Save it here (default: under reports/ in the home)"),
    "no-ai": toggle("Tables only, and no model call"),
    ...AGENT_FLAG,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const home = session.requireHome();
    if (flags.all && flags.since) {
      throw new Failure("usage", "--all and --since exclude each other", "Give one of them");
    }
    const since = flags.since ? parseSince(flags.since) : undefined;
    const only = flags.repo && commonDir(await session.repository(flags.repo));
    const settings = userSettings(session).values;
    const usesAi = !flags["no-ai"] && !settings.no_ai;
    const { settled, warnings } = await sweepChains({
      home,
      env: session.env,
      staleDays: settings.stale_days,
      scope: "settle",
      only,
    });
    if (usesAi) analyseDetached(session, settled);

    const now = new Date().toISOString();
    const previous = flags.all || since ? undefined : readReportMark(home);
    const folders = only ? recordFolders(await recordsFolder(home, only)) : allRecordFolders(home);
    const rows = readRows(folders, { since, updated: previous === undefined ? undefined : [previous, now] }, warnings);
    const problems = problemsOf(rows).filter(isDefect);
    using interruption = catchInterruption();
    const caller = openCaller(session, { root: home, programEnv: session.env }, {
      agent: flags.agent,
      signal: interruption.signal,
    });
    const themes = usesAi && problems.length > 0 && caller.agentFor("summarizer")
      ? await findThemes(problems, { caller, limit: settings.patch_limit, warnings })
      : [];
    const failure = "error" in themes ? themes : undefined;
    if (failure) warnings.push(`There are no themes, because the summarizer failed. ${failure.error}`);
    const period = since
      ? `Commits since ${since.toISOString()}`
      : previous
      ? `Records since the previous report, at ${previous}`
      : "All records";
    const report: Report = {
      scope: `${period}, ${only ? `in ${repoName(only)}` : "in every repository"}.`,
      rows,
      totals: totalsOf(rows),
      themes: "error" in themes ? [] : themes,
      own_calls: caller.calls.length,
      own_cost_usd: totalCost(caller.calls),
      warnings,
    };

    const markdown = markdownReport(report);
    const path = flags.out
      ? session.path(flags.out)
      : `${home}/reports/${now.replace(/[-:.Z]/g, "").replace("T", "-")}.md`;
    Deno.mkdirSync(dirname(path), flags.out ? { recursive: true } : PRIVATE_FOLDER);
    writeAtomically(path, markdown);
    if (previous !== undefined && !only && !failure) moveReportMark(home, now);
    const next = failure
      ? `${failure.mend}, or run: rereview report --no-ai`
      : report.totals.pending > 0
      ? "rereview analyze"
      : rows.length === 0 && previous
      ? "rereview report --all"
      : "rereview status";
    const { rows: records, ...rest } = report;
    session.print(flags, {
      json: { ...rest, records, path, next },
      text: () => [...markdown.split("\n"), `Saved as ${path}`],
    });
    return failure ? EXIT.broken : EXIT.done;
  },
});
