// A report as one HTML page: what to do, the overview, then the records, which its script searches and shows a few at a time.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import { renderToString } from "preact-render-to-string";
import { MIB } from "../../limits.ts";
import type { Redactor } from "../../store/redaction.ts";
import { describeBasis, describeSpending, headline, type Report, TITLE } from "../report.ts";
import type { Row } from "../rows.ts";
import { Card } from "./charts.tsx";
import { Overview } from "./overview.tsx";
import styles from "./page.css" with { type: "text" };
import script from "./page_script.js" with { type: "text" };
import { RecordDetails } from "./record.tsx";
import { WhatToDo } from "./recurring.tsx";

const SHOWN_AT_FIRST = 50;
const MOST_RECORDS = 10_000;
const WARNINGS_SHOWN = 20;
/** The characters of all the records in the page, and the most and least for one patch. */
const ROOM = { page: 16 * MIB, most: 200_000, least: 1_500 };

/** They would reverse the page's own labels, and make code read as what it is not. */
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

/** A record has about four patches. Those that show at first share half of the page's room among fewer records. */
function roomPerPatch(position: number, records: number): number {
  const sharers = position < SHOWN_AT_FIRST ? Math.min(SHOWN_AT_FIRST, records) : records;
  return Math.max(ROOM.least, Math.min(ROOM.most, ROOM.page / 2 / 4 / sharers));
}

/** The newest records that fit in the page, newest first. */
function renderRecords(rows: readonly Row[], redactor: Redactor): string[] {
  const latest = rows.slice(-MOST_RECORDS).reverse();
  const records: string[] = [];
  let characters = 0;
  for (const [position, row] of latest.entries()) {
    const room = roomPerPatch(position, latest.length);
    const html = renderToString(<RecordDetails row={row} room={room} redactor={redactor} />);
    characters += html.length;
    if (characters > ROOM.page) break;
    records.push(html);
  }
  return records;
}

async function base64Sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}

/** One file that loads nothing. Preact escapes all text, and the policy lets no script run but the page's own. */
export async function htmlReport(report: Report, redactor: Redactor): Promise<string> {
  const { rows, scope, empty, warnings } = report;
  const records = renderRecords(rows, redactor);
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
        <title>{TITLE}</title>
        <style {...markup(styles)} />
      </head>
      <body>
        <main>
          <header>
            <h1>{TITLE}</h1>
            <p class="quiet">{scope}</p>
            <p class="headline">{empty ?? headline(report)}</p>
            {!empty && <p class="quiet">{describeBasis(report)}</p>}
          </header>
          {warnings.slice(0, WARNINGS_SHOWN).map((warning) => <p key={warning} class="warning">{warning}</p>)}
          {!empty && (
            <>
              <WhatToDo report={report} />
              <Overview report={report} />
              <Card
                title="Records"
                note={records.length < rows.length
                  ? `The page holds the latest ${records.length} of ${rows.length}. The figures above cover them all.`
                  : undefined}
              >
                <p id="status" class="quiet" role="status">The latest, newest first</p>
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
            </>
          )}
        </main>
        <script id="waiting" type="text/plain" {...markup(records.slice(SHOWN_AT_FIRST).join(""))} />
        {!empty && <script type="module" {...markup(script)} />}
      </body>
    </html>
  );
  return `<!doctype html>${renderToString(page).replace(DIRECTION_MARKS, "\ufffd")}\n`;
}
