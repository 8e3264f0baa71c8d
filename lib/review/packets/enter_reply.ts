// Stores a validated reply as a reading, once its text is redacted and its paths are those of the subject.

import { normalize } from "pathe";
import type { KeptFindings } from "../../agent/ask.ts";
import { pathInside } from "../../disk.ts";
import type { ReplyRow, Report } from "../../evidence/match_reply.ts";
import { recordReading, type ReplyToPacket } from "../../evidence/record_reading.ts";
import { worseOf } from "../../evidence/sources.ts";
import { percentDecoded } from "../../gate/placement.ts";
import { pathInSomeCheckout } from "../../snapshot/checkout/checkout.ts";
import type { Subject } from "../../snapshot/subject.ts";
import { Redactor } from "../../store/redaction.ts";
import type { ReviewContext } from "../context.ts";
import type { FindingDetails } from "./finding_details.ts";
import { type FindingRow, readableFindings } from "./reply.ts";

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
    severity: severity ?? worseOf("high", ledger.policy.blockAt),
    location: { file: paths.get(location.file ?? "") ?? null, line: location.line },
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

/** Stores the readable findings of a reply that cannot be read whole. The packet still awaits its answer. */
export async function keepFindings(
  context: ReviewContext,
  { receipt, by }: Pick<ReplyToPacket, "receipt" | "by">,
  values: readonly unknown[],
): Promise<KeptFindings> {
  const { rows, hasUnreadEntry } = readableFindings(values);
  if (rows.length > 0) {
    // Under the packet's own id, this would count as the reading of one part of a large file.
    const packet_id = `${receipt.packet_id}-incomplete`;
    const asked = receipt.asked.filter((id) => rows.some((row) => row.id === id));
    const unread = { ...receipt, packet_id, asked, read: [], unshown: [], parts: [] };
    await enterReply(context, { receipt: unread, by, rows, incomplete: true });
  }
  const findings = rows.map(({ details }) => ({
    location: details?.location,
    problem: details?.problem.slice(0, 300),
  }));
  return { findings, hasUnreadEntry };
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
