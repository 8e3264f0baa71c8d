// `rereview report`: picks the records, builds the report, and prints or saves it in the format asked for.

import { dirname, extname } from "pathe";
import { totalCost } from "../../agent/client.ts";
import type { CallError } from "../../agent/driver.ts";
import { isFile, isFolder, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { commonDir } from "../../git/repository.ts";
import { formatJson, PRIVATE_FOLDER, replaceUsersFile } from "../../store/files.ts";
import { Redactor } from "../../store/redaction.ts";
import { markdownReport } from "../../report/markdown_report.ts";
import { findRecurring, latestExamples } from "../../report/recurring.ts";
import type { Report } from "../../report/report.ts";
import { moveReportMark, readReportMark } from "../../report/report_mark.ts";
import { type Row, rowsInPeriod } from "../../report/rows.ts";
import { effectsFor } from "../../report/rules/in_force.ts";
import { sharesByWriter, timelineOf } from "../../report/shares.ts";
import { parseSince } from "../../report/since.ts";
import { readTeamRows } from "../../report/team_rows.ts";
import { findThemes, type Theme } from "../../report/themes.ts";
import { isDefect, problemsOf, totalsOf } from "../../report/totals.ts";
import { totalCorrections } from "../../track/lines/correction_counts.ts";
import { allRecordFolders } from "../../track/records/record_store.ts";
import { sweepChains } from "../../track/sweep.ts";
import { chooseFrom } from "../../wording.ts";
import { AGENT_FLAG, openAgentClient, userSettings } from "../agents.ts";
import { choice, command, repeated, text, toggle } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { catchInterruption } from "../interruption.ts";
import { EXIT, nextLine, type Session } from "../session.ts";
import { JSON_FLAG, refuseBoth } from "../common_flags.ts";
import { summaryLines } from "../views/report.ts";

const FORMATS = ["markdown", "html", "csv", "jsonl", "json"] as const;
type Format = typeof FORMATS[number];

export default command({
  brief: "Report what was corrected in agents' work, and what recurs",
  description:
    "It covers every repository's records since the previous report. With --all, --since, --repo, --person or --from, it leaves that mark where it is.",
  flags: {
    all: toggle("Cover every record"),
    since: text("DATE", "Cover the commits from this day on, as in 2026-03-31 or 7d"),
    repo: text("DIR", "Cover only this repository"),
    person: text("EMAIL", "Cover only this author's work; implies --all"),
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
    const from = (flags.from ?? []).flatMap((folder) => teammatesRecords(session.path(folder)));
    const only = flags.repo ? await session.repository(flags.repo) : undefined;
    const settings = userSettings(session).values;
    const usesAi = !flags["no-ai"] && !settings.no_ai;
    const { settled, warnings } = await sweepChains({
      home,
      env: session.env,
      staleDays: settings.stale_days,
      scope: "settle",
      only: only && commonDir(only),
    });
    if (usesAi) analyseDetached(session, settled);

    const now = new Date().toISOString();
    const usesMark = !flags.all && !since && !flags.from && !flags.person;
    const previous = usesMark ? readReportMark(home, warnings) : "";
    const { rows: allRows, repo } = await readTeamRows({ home, env: session.env, only, from, warnings });
    const updated = usesMark ? { after: previous, until: now } : undefined;
    const everyonesRows = rowsInPeriod(allRows, { since, updated });
    const rows = flags.person ? rowsOfPerson(everyonesRows, flags.person) : everyonesRows;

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
    const empty = rows.length === 0 ? explainEmpty({ hasEarlier: allRows.length > 0, since }) : undefined;
    const reported = previous ? rowsInPeriod(allRows, { updated: { after: "", until: previous } }) : [];
    const surroundings = { home, env: session.env, cwd: Deno.cwd(), reported, warnings };
    const recurring = isData ? [] : await findRecurring(rows, themes, surroundings);
    const report: Report = {
      scope: describeScope({ since, previous, repo, person: flags.person, isMerged: flags.from !== undefined }),
      empty: empty?.text ?? null,
      corrections: totalCorrections(rows),
      recurring,
      latest_corrections: isData || recurring.length > 0 ? [] : latestExamples(rows, session.env),
      over_time: timelineOf(rows),
      by_writer: sharesByWriter(rows),
      rows,
      totals: totalsOf(rows),
      themes,
      rules: isData ? [] : await effectsFor(rows, () => allRows, warnings),
      own_calls: client.calls.length,
      own_cost_usd: totalCost(client.calls),
      warnings,
    };

    const document = await render(session, report, format);
    const path = flags.out ? session.path(flags.out) : defaultPath(home, { now, format });
    if (!flags.out) Deno.mkdirSync(dirname(path), PRIVATE_FOLDER);
    // An empty table is a true answer for a script, but an empty page would only destroy the one before it.
    const keepsFile = empty && (format === "html" || format === "markdown") && isFile(realPath(path) ?? path);
    if (!keepsFile) replaceUsersFile(path, document, 0o600);
    if (usesMark && !only && !failure) moveReportMark(home, now);

    const next = failure ? `${failure.hint}, or run: rereview report --no-ai` : empty?.next ?? nextAfter(report);
    if (isData && !flags.out && !flags.json) {
      // The data is all that goes to stdout, so that it can be piped.
      session.warn(warnings);
      session.out.write(document);
      session.err.lines([...summaryLines(report), nextLine(next)]);
    } else {
      const text = () => {
        const shown = format === "markdown" ? document.split("\n") : summaryLines(report);
        return [...shown, keepsFile ? `${path} is left as it was` : `Saved as ${path}`];
      };
      const printsJson = flags.json || (format === "json" && !flags.out);
      session.print({ json: printsJson }, { json: { ...asJson(report), path, saved: !keepsFile, next }, text });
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

function rowsOfPerson(rows: readonly Row[], given: string): Row[] {
  const own = rows.filter(({ person }) => person?.toLowerCase() === given.trim().toLowerCase());
  if (own.length > 0 || rows.length === 0) return own;
  const people = [...new Set(rows.flatMap(({ person }) => person ?? []))].sort();
  const hint = people.length > 0 ? chooseFrom(given, people) : "These records name nobody, so leave --person out";
  throw new Failure("usage", `None of these records is by ${given}`, hint);
}

function explainEmpty({ hasEarlier, since }: { hasEarlier: boolean; since?: Date }): { text: string; next: string } {
  if (hasEarlier) {
    const found = since ? "There are no records in this period." : "Nothing is new since the previous report.";
    return { text: `${found} For every record, run: rereview report --all`, next: "rereview report --all" };
  }
  return {
    text:
      "There are no records yet. In a repository, rereview import makes them from the sessions that your agents have already stored, and rereview enable records new work.",
    next: "rereview import",
  };
}

function describeScope(
  scope: { since?: Date; previous: string; repo?: string; person?: string; isMerged: boolean },
): string {
  let period = "All records";
  if (scope.since) period = `Commits since ${readableTime(scope.since.toISOString())}`;
  else if (scope.previous) period = `Records since the previous report, at ${readableTime(scope.previous)}`;
  const parts = [period, `in ${scope.repo || "every repository"}`];
  if (scope.person) parts.push(`by ${scope.person}`);
  if (scope.isMerged) parts.push("merged with other homes");
  return `${parts.join(", ")}.`;
}

function readableTime(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
}

function asJson({ rows, ...rest }: Report): object {
  return { ...rest, records: rows };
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

function nextAfter({ totals, recurring: [first] }: Report): string {
  if (first) return first.command;
  return totals.pending > 0 ? "rereview analyze" : "rereview status";
}
