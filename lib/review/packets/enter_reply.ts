// Stores a validated reply as a reading, once its text is redacted and its paths are those of the subject.

import { normalize } from "pathe";
import { pathInside } from "../../disk.ts";
import type { ReplyRow, Report } from "../../evidence/match_reply.ts";
import { recordReading, type ReplyToPacket } from "../../evidence/record_reading.ts";
import { pathInSomeCheckout } from "../../snapshot/checkout/checkout.ts";
import type { Subject } from "../../snapshot/subject.ts";
import { Redactor } from "../../store/redaction.ts";
import type { ReviewContext } from "../context.ts";
import type { FindingDetails, FindingRow } from "./reply.ts";

const TEXT_LENGTH = 4000;

/** Returns the reading's number. Throws InvalidReply, and then stores nothing. */
export async function enterReply(
  { ledger, workspace: { repository }, warnings }: ReviewContext,
  reply: Omit<ReplyToPacket, "rows"> & { rows: readonly FindingRow[] },
): Promise<number> {
  const redactor = new Redactor(repository.programEnv);
  const clean = (text: string) => redactor.text(text).slice(0, TEXT_LENGTH);
  const written = new Set(reply.rows.flatMap(({ details }) => details?.location.file || []));
  const paths = await ledger.subject.evaluate((subject) =>
    new Map(
      [...written].map((
        file,
      ) => [file, pathIn(subject, repository.root, file) ?? clean(file)]),
    )
  );
  const reportOf = ({ severity, location, problem, reason, suggestion }: FindingDetails): Report => ({
    severity,
    location: { file: paths.get(location.file ?? "") ?? null, line: location.line || null },
    span: location.line && location.end_line ? Math.max(1, location.end_line - location.line + 1) : 1,
    problem: clean(problem),
    reason: clean(reason),
    suggestion: suggestion ? clean(suggestion) : null,
  });
  const rows = reply.rows.map(({ details, ...row }): ReplyRow => ({ ...row, report: details && reportOf(details) }));

  const recorded = await ledger.record((recording) => {
    const { reading, warnings } = recordReading(recording, { ...reply, rows });
    return { facts: [reading], warnings };
  });
  warnings.push(...recorded.warnings);
  return recorded.number;
}

/** Models write a path from the root or in full, as a URL, with backslashes, or with the a/ or b/ of a diff. */
function pathIn(subject: Subject, root: string, written: string): string | undefined {
  if (subject.changeOf(written)) return written;
  const url = /^file:/i.test(written) ? URL.parse(written) : null;
  const plain = normalize(url ? percentDecoded(url.pathname) : written).replace(/\/$/, "");
  const relative = pathInSomeCheckout(root, plain) ?? pathInside(root, plain) ?? plain;
  const spellings = [written, relative, percentDecoded(relative), relative.replace(/^[ab]\//, "")];
  return spellings.find((path) => subject.changeOf(path) || subject.versionAt(path) || subject.hasFolder(path));
}

function percentDecoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
