// `rereview report`: picks the records, builds the report, and prints or saves it in the format asked for.

import { dirname, extname } from "pathe";
import { totalCost } from "../../agent/client.ts";
import type { CallError } from "../../agent/driver.ts";
import { isFolder } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { commonDir } from "../../git/repository.ts";
import { formatJson, PRIVATE_FOLDER, replaceUsersFile } from "../../store/files.ts";
import { Redactor } from "../../store/redaction.ts";
import { markdownReport } from "../../report/markdown_report.ts";
import { headline, type Report } from "../../report/report.ts";
import { moveReportMark, readReportMark } from "../../report/report_mark.ts";
import { readRows } from "../../report/rows.ts";
import { effectsFor } from "../../report/rules/in_force.ts";
import { parseSince } from "../../report/since.ts";
import { findThemes, type Theme } from "../../report/themes.ts";
import { isDefect, problemsOf, totalsOf } from "../../report/totals.ts";
import { totalCorrections } from "../../track/lines/correction_counts.ts";
import { allRecordFolders, recordFolders, recordsFolder, repoName } from "../../track/records/record_store.ts";
import { sweepChains } from "../../track/sweep.ts";
import { AGENT_FLAG, openAgentClient, userSettings } from "../agents.ts";
import { choice, command, repeated, text, toggle } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { catchInterruption } from "../interruption.ts";
import { EXIT, nextLine, type Session } from "../session.ts";
import { JSON_FLAG, refuseBoth } from "../shared_flags.ts";

const FORMATS = ["markdown", "html", "csv", "jsonl", "json"] as const;
type Format = typeof FORMATS[number];

export default command({
  brief: "Report what review changed in agents' work, and what recurs",
  description:
    "It covers every repository's records since the previous report. With --all, --since, --repo or --from, it leaves that mark where it is.",
  flags: {
    all: toggle("Cover every record"),
    since: text("DATE", "Cover the commits from this day on, as in 2026-03-31 or 7d"),
    repo: text("DIR", "Cover only this repository"),
    from: repeated("DIR", "Merge in a teammate's rereview home; implies --all"),
    format: choice(FORMATS, "Default: by the name given to --out, or else markdown"),
    out: text("FILE", "Save it here (default: under reports/ in the home)"),
    "no-ai": toggle("Tables only, and no model call"),
    ...AGENT_FLAG,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const home = session.requireHome();
    refuseBoth(flags, "all", "since");
    if (flags.out && isFolder(flags.out)) {
      throw new Failure("usage", `--out ${flags.out} is a folder`, "Give it a file's name");
    }
    const format = flags.format ?? formatOfName(flags.out);
    const since = flags.since ? parseSince(flags.since) : undefined;
    const teammatesFolders = (flags.from ?? []).flatMap((folder) => teammatesRecords(session.path(folder)));
    const only = flags.repo ? commonDir(await session.repository(flags.repo)) : undefined;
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
    const usesMark = !flags.all && !since && !flags.from;
    const previous = usesMark ? readReportMark(home, warnings) : "";
    const ownFolders = only ? recordFolders(await recordsFolder(home, only)) : allRecordFolders(home);
    const folders = [...ownFolders, ...teammatesFolders];
    const repo = only && repoName(only);
    const updated = usesMark ? { after: previous, until: now } : undefined;
    const rows = readRows(folders, { repo, since, updated }, { warnings, repairIn: home });

    // CSV and JSON Lines hold only the rows, so they need neither themes nor rules.
    const isData = format === "csv" || format === "jsonl";
    const problems = usesAi && !isData ? problemsOf(rows).filter(isDefect) : [];
    using interruption = catchInterruption();
    const client = openAgentClient(session, { root: home, programEnv: session.env }, {
      agent: flags.agent,
      signal: interruption.signal,
    });
    let themes: Theme[] = [];
    let failure: CallError | undefined;
    if (problems.length > 0 && client.agentFor("summarizer")) {
      const found = await findThemes(problems, { client, limit: settings.patch_limit, warnings });
      if ("error" in found) failure = found;
      else themes = found;
    }
    if (failure) warnings.push(`There are no themes, because the summarizer failed. ${failure.error}`);
    const rowsOfAllTime = () => since || previous ? readRows(folders, { repo }) : rows;
    const report: Report = {
      scope: describeScope({ since, previous, repo, isMerged: flags.from !== undefined }),
      rows,
      totals: totalsOf(rows),
      themes,
      rules: isData ? [] : await effectsFor(rows, rowsOfAllTime, warnings),
      own_calls: client.calls.length,
      own_cost_usd: totalCost(client.calls),
      warnings,
    };

    const document = await render(session, report, format);
    const path = flags.out ? session.path(flags.out) : defaultPath(home, { now, format });
    if (!flags.out) Deno.mkdirSync(dirname(path), PRIVATE_FOLDER);
    replaceUsersFile(path, document, 0o600);
    if (usesMark && !only && !failure) moveReportMark(home, now);

    const next = failure ? `${failure.hint}, or run: rereview report --no-ai` : nextAfter(report, previous);
    if (isData && !flags.out && !flags.json) {
      // The data is all that goes to stdout, so that it can be piped.
      session.warn(warnings);
      session.out.write(document);
      session.err.lines([nextLine(next)]);
    } else {
      const text = () => {
        const shown = format === "markdown" ? document.split("\n") : [headline(report.totals)];
        return [...shown, `Saved as ${path}`];
      };
      const printsJson = flags.json || (format === "json" && !flags.out);
      session.print({ json: printsJson }, { json: { ...asJson(report), path, next }, text });
    }
    return failure ? EXIT.broken : EXIT.done;
  },
});

function formatOfName(name = ""): Format {
  const extension = extname(name).slice(1).toLowerCase();
  if (extension === "htm") return "html";
  return FORMATS.find((format) => format === extension) ?? "markdown";
}

function defaultPath(home: string, { now, format }: { now: string; format: Format }): string {
  const stamp = now.replace(/[-:.Z]/g, "").replace("T", "-");
  return `${home}/reports/${stamp}.${format === "markdown" ? "md" : format}`;
}

/** `given` may be the rereview home itself, the user's folder that holds it, or its `records` folder. */
function teammatesRecords(given: string): string[] {
  if (isFolder(`${given}/records`)) return allRecordFolders(given);
  if (isFolder(`${given}/.rereview/records`)) return allRecordFolders(`${given}/.rereview`);
  if (given.endsWith("/records") && isFolder(given)) return allRecordFolders(dirname(given));
  throw new Failure("usage", `${given} holds no records folder`, "Give --from a copy of a teammate's ~/.rereview");
}

function describeScope(scope: { since?: Date; previous: string; repo?: string; isMerged: boolean }): string {
  let period = "All records";
  if (scope.since) period = `Commits since ${scope.since.toISOString()}`;
  else if (scope.previous) period = `Records since the previous report, at ${scope.previous}`;
  const parts = [period, `in ${scope.repo || "every repository"}`];
  if (scope.isMerged) parts.push("merged with other homes");
  return `${parts.join(", ")}.`;
}

function asJson({ rows, ...rest }: Report): object {
  return { corrections: totalCorrections(rows), ...rest, records: rows };
}

async function render({ env }: Session, report: Report, format: Format): Promise<string> {
  if (format === "markdown") return markdownReport(report);
  if (format === "json") return formatJson(asJson(report));
  if (format === "html") {
    const { htmlReport } = await import("../../report/html/page.tsx");
    return await htmlReport(report, new Redactor(env));
  }
  const { csvReport, jsonlReport } = await import("../../report/data_formats.ts");
  return format === "csv" ? csvReport(report.rows) : jsonlReport(report.rows);
}

function nextAfter({ totals }: Report, previous: string): string {
  if (totals.pending > 0) return "rereview analyze";
  if (totals.records === 0) return previous ? "rereview report --all" : "rereview status";
  return totals.categories.some(({ records }) => records > 1) ? "rereview rules suggest" : "rereview status";
}
