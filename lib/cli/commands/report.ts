import { dirname, extname } from "pathe";
import { totalCost } from "../../agent/client.ts";
import { isFolder } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { commonDir } from "../../git/repository.ts";
import { formatJson, PRIVATE_FOLDER, replaceUsersFile } from "../../store/files.ts";
import { Redactor } from "../../store/redaction.ts";
import { markdownReport } from "../../report/markdown_report.ts";
import { headline, type Report } from "../../report/report.ts";
import { moveReportMark, readReportMark, readRows } from "../../report/rows.ts";
import { effectsFor } from "../../report/rules/in_force.ts";
import { parseSince } from "../../report/since.ts";
import { findThemes } from "../../report/themes.ts";
import { isDefect, problemsOf, totalsOf } from "../../report/totals.ts";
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
    const named = extname(flags.out ?? "").slice(1).toLowerCase().replace(/^htm$/, "html");
    const format = flags.format ?? FORMATS.find((format) => format === named) ?? "markdown";
    const since = flags.since ? parseSince(flags.since) : undefined;
    const theirs = (flags.from ?? []).flatMap((folder) => teammatesRecords(session.path(folder)));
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
    const previous = flags.all || since || flags.from ? undefined : readReportMark(home);
    const folders = [...only ? recordFolders(await recordsFolder(home, only)) : allRecordFolders(home), ...theirs];
    const repo = only && repoName(only);
    const rows = readRows(
      folders,
      { repo, since, updated: previous === undefined ? undefined : [previous, now] },
      warnings,
    );
    const isData = format === "csv" || format === "jsonl";
    const problems = usesAi && !isData ? problemsOf(rows).filter(isDefect) : [];
    using interruption = catchInterruption();
    const client = openAgentClient(session, { root: home, programEnv: session.env }, {
      agent: flags.agent,
      signal: interruption.signal,
    });
    const themes = problems.length > 0 && client.agentFor("summarizer")
      ? await findThemes(problems, { client, limit: settings.patch_limit, warnings })
      : [];
    const failure = "error" in themes ? themes : undefined;
    if (failure) warnings.push(`There are no themes, because the summarizer failed. ${failure.error}`);
    const period = since
      ? `Commits since ${since.toISOString()}`
      : previous
      ? `Records since the previous report, at ${previous}`
      : "All records";
    const report: Report = {
      scope: `${period}, ${repo ? `in ${repo}` : "in every repository"}${
        flags.from ? ", merged with other homes" : ""
      }.`,
      rows,
      totals: totalsOf(rows),
      themes: "error" in themes ? [] : themes,
      rules: isData
        ? []
        : await effectsFor(rows, () => since || previous ? readRows(folders, { repo }, []) : rows, warnings),
      own_calls: client.calls.length,
      own_cost_usd: totalCost(client.calls),
      warnings,
    };

    const document = await render(session, report, format);
    const stamp = now.replace(/[-:.Z]/g, "").replace("T", "-");
    const path = flags.out
      ? session.path(flags.out)
      : `${home}/reports/${stamp}.${format === "markdown" ? "md" : format}`;
    if (!flags.out) Deno.mkdirSync(dirname(path), PRIVATE_FOLDER);
    replaceUsersFile(path, document, 0o600);
    if (previous !== undefined && !only && !failure) moveReportMark(home, now);
    const next = failure ? `${failure.hint}, or run: rereview report --no-ai` : nextAfter(report, previous);
    if (isData && !flags.out && !flags.json) {
      session.warn(warnings);
      session.out.write(document);
      session.err.lines([nextLine(next)]);
    } else {
      const text =
        () => [...format === "markdown" ? document.split("\n") : [headline(report.totals)], `Saved as ${path}`];
      session.print({ json: flags.json || (format === "json" && !flags.out) }, {
        json: { ...asJson(report), path, next },
        text,
      });
    }
    return failure ? EXIT.broken : EXIT.done;
  },
});

function teammatesRecords(home: string): string[] {
  const found = [home, `${home}/.rereview`, dirname(home)].find((folder, at) =>
    at < 2 ? isFolder(`${folder}/records`) : home.endsWith("/records")
  );
  if (!found || !isFolder(home)) {
    throw new Failure("usage", `${home} holds no records folder`, "Give --from a copy of a teammate's ~/.rereview");
  }
  return allRecordFolders(found);
}

function asJson({ rows, ...rest }: Report): Omit<Report, "rows"> & { records: Report["rows"] } {
  return { ...rest, records: rows };
}

async function render({ env }: Session, report: Report, format: Format): Promise<string> {
  if (format === "markdown") return markdownReport(report);
  if (format === "json") return formatJson(asJson(report));
  if (format === "html") {
    return await (await import("../../report/html/page.tsx")).htmlReport(report, new Redactor(env));
  }
  const { csvReport, jsonlReport } = await import("../../report/data_formats.ts");
  return (format === "csv" ? csvReport : jsonlReport)(report.rows);
}

function nextAfter({ totals }: Report, previous: string | undefined): string {
  if (totals.pending > 0) return "rereview analyze";
  if (totals.records === 0) return previous ? "rereview report --all" : "rereview status";
  return totals.categories.some(({ records }) => records > 1) ? "rereview rules suggest" : "rereview status";
}
