// A report as one HTML page: the overview, then the records, which its script searches and shows a few at a time.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { ComponentChildren, VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { MIB } from "../../limits.ts";
import type { Redactor } from "../../store/redaction.ts";
import { count } from "../../wording.ts";
import { describeSpending, percent, type Report } from "../report.ts";
import type { Period, RuleEffect } from "../rules/effect.ts";
import type { ProblemGroup } from "../totals.ts";
import { type Bar, Bars, linesFrom, SOURCE_KEYS, SOURCES, Timeline } from "./charts.tsx";
import styles from "./page.css" with { type: "text" };
import script from "./page_script.js" with { type: "text" };
import { RecordDetails } from "./record.tsx";

const SHOWN_AT_FIRST = 50;
/** The characters of patches in the whole page, and the most and least for one patch. */
const ROOM = { page: 16 * MIB, most: 200_000, least: 1_500 };

/** They would reverse the page's own labels, and make code read as what it is not. */
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

const REMEDIES: Readonly<Record<string, string>> = {
  prompt: "A clearer prompt",
  claude_md: "A standing instruction",
  lint: "A lint rule",
  test: "A test",
  none: "Nothing",
};

function Card({ title, note, children }: { title: string; note?: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {note && <p class="quiet">{note}</p>}
      {children}
    </section>
  );
}

function Figures({ report: { totals, rows } }: { report: Report }): VNode {
  const figures = [
    ["Commits of agent work", totals.records, `${totals.pass_through} passed through untouched`],
    [
      "Reworked",
      totals.rework_rate === null ? "–" : percent(totals.rework_rate),
      `lines removed or replaced, against ${totals.lines.agent.added} first written`,
    ],
    [SOURCES.hand_edit, linesFrom(rows, "hand_edit"), "lines added or removed"],
    [SOURCES.directed, linesFrom(rows, "directed"), "lines added or removed"],
  ];
  return (
    <dl class="figures">
      {figures.map(([name, value, note]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            {value}
            <small>{note}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function RuleEntry({ rule: { id, kind, text, before, after, counted, claim } }: { rule: RuleEffect }): VNode {
  const bar = (label: string, { occurrences, commits }: Period, colour: string | undefined): Bar => ({
    label,
    value: commits > 0 ? occurrences / commits : 0,
    note: `${occurrences} of ${count(commits, "commit")}`,
    colour,
  });
  const hasImproved = claim === "less often";
  const bars = [bar("Before", before, "before"), bar("After", after, hasImproved ? "improved" : undefined)];
  return (
    <li>
      <strong>{text}</strong> <span class={hasImproved ? "tag good" : "tag"}>{claim}</span>
      <p class="quiet">{id} · {kind} · {counted}</p>
      <Bars bars={bars} full={1} />
    </li>
  );
}

function Overview({ report }: { report: Report }): VNode {
  const { rows, totals, themes, rules } = report;
  const bars = (groups: readonly ProblemGroup[], colour?: string): Bar[] =>
    groups.map(({ name, records, lines }) => ({
      label: REMEDIES[name] ?? name,
      value: records,
      note: `${count(records, "commit")} · ${count(lines, "line")}`,
      colour,
    }));
  const sources = SOURCE_KEYS.map((source) => ({
    label: SOURCES[source],
    value: linesFrom(rows, source),
    colour: source,
  }));
  const fixed = {
    label: "Fixed by rereview, and shown apart",
    value: totals.lines.auto_fix.added + totals.lines.auto_fix.removed,
    colour: "improved",
  };
  return (
    <>
      <Figures report={report} />
      <Card title="Rework over time">
        <Timeline rows={rows} />
      </Card>
      <div class="columns">
        <Card title="What recurs" note="Model-labelled. Grey is no defect of the agent's">
          <Bars bars={[...bars(totals.categories), ...bars(totals.not_defects, "unknown")]} />
        </Card>
        <Card title="Hot files" note="The files that review changed most often">
          <Bars
            bars={totals.hot_files.slice(0, 7).map(({ file, records, lines }) => ({
              label: file,
              value: records,
              note: `${count(records, "commit")} · ${count(lines, "line")}`,
            }))}
          />
        </Card>
        <Card title="What would have avoided it" note="Model-labelled">
          <Bars bars={bars(totals.avoidable_by)} />
        </Card>
        <Card title="Who did the rework" note="From the snapshots, and not from a model">
          <Bars bars={[...sources, fixed].map((bar) => ({ ...bar, note: `${bar.value} lines` }))} />
        </Card>
      </div>
      <Card title="Did the rules work?" note="How often each problem came up before its rule was adopted, and after">
        {rules.length === 0 && (
          <p>
            No rule has been adopted. To get proposals, run <code>rereview rules suggest</code>.
          </p>
        )}
        <ul class="entries">{rules.map((rule) => <RuleEntry key={rule.id} rule={rule} />)}</ul>
      </Card>
      {themes.length > 0 && (
        <Card title="Themes" note="Model-labelled">
          <ul class="entries">
            {themes.map(({ title, remedy, records }, at) => (
              <li key={at}>
                <strong>{title}</strong> <span class="tag">{count(records.length, "commit")}</span>
                <p>{remedy}</p>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

/** A record has about four patches. Those that show at first share the page's room among fewer records. */
function roomPerPatch(position: number, records: number): number {
  const sharers = position < SHOWN_AT_FIRST ? SHOWN_AT_FIRST : records;
  return Math.max(ROOM.least, Math.min(ROOM.most, ROOM.page / 4 / sharers));
}

async function base64Sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}

/** One file that loads nothing. Preact escapes all text, and the policy lets no script run but the page's own. */
export async function htmlReport(report: Report, redactor: Redactor): Promise<string> {
  const { rows, scope, warnings } = report;
  const records = rows.toReversed().map((row, position) =>
    renderToString(<RecordDetails row={row} room={roomPerPatch(position, rows.length)} redactor={redactor} />)
  );
  const hash = await base64Sha256(script);
  const markup = (html: string) => ({ dangerouslySetInnerHTML: { __html: html } });
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content={`default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`}
        />
        <title>What review changed</title>
        <style {...markup(styles)} />
      </head>
      <body>
        <main>
          <header>
            <h1>What review changed</h1>
            <p class="quiet">{scope}</p>
          </header>
          {warnings.slice(0, 20).map((warning) => <p key={warning} class="warning">{warning}</p>)}
          {rows.length > 0 && <Overview report={report} />}
          <Card title="Records">
            <p id="status" class="quiet" role="status">
              {rows.length > 0 ? "The latest, newest first" : "There are no records."}
            </p>
            <input
              id="search"
              type="search"
              aria-label="Search the records"
              placeholder="Search subjects, feedback and code"
              hidden
            />
            <div id="records" {...markup(records.slice(0, SHOWN_AT_FIRST).join(""))} />
            <button id="more" type="button" hidden>Show more</button>
          </Card>
          <footer class="quiet">{describeSpending(report)}</footer>
        </main>
        <script id="waiting" type="text/plain" {...markup(records.slice(SHOWN_AT_FIRST).join(""))} />
        <script type="module" {...markup(script)} />
      </body>
    </html>
  );
  return `<!doctype html>${renderToString(page).replace(DIRECTION_MARKS, "\ufffd")}\n`;
}
