// Works out which finding each row of a reviewer's reply is about. Models number their own findings, forget ids and
// repeat each other, and none of that may close a finding or hide a new one.

import { InvalidReply } from "../agent/reply_format.ts";
import type { Finding, FindingState, Location } from "../store/formats/finding.ts";
import { findingId, findingNumber } from "./finding_ids.ts";
import type { FindingStatus } from "./finding_status.ts";
import { isSamePlace } from "./new_fact.ts";
import { isFromReviewer, isWorse } from "./sources.ts";

/** A reviewer can be this far off when it points at a finding again. */
const NEARBY_LINES = 5;

/** What a reviewer says is wrong, redacted, and with its path resolved. */
export interface Report extends Pick<Finding, "severity" | "problem" | "reason" | "suggestion"> {
  location: Location;
  span: number;
}

export interface ReplyRow {
  id?: string | null;
  state?: FindingState | null;
  duplicate_of?: string | null;
  /** Left out only by a row that is about an earlier finding. */
  report?: Report;
}

export interface Answer {
  state: "persists" | "fixed" | "duplicate";
  report?: Report;
  original?: FindingStatus;
}

export interface MatchedReply {
  /** What is said of the findings that are known. */
  answers: Map<FindingStatus, Answer>;
  fresh: { report: Report; original?: FindingStatus }[];
}

export interface PacketFindings {
  reviewer: string;
  /** Every finding of the subject. */
  known: readonly FindingStatus[];
  /** The ids that the packet asked about, and those of the dismissed findings that it showed. */
  asked: readonly string[];
  told: readonly string[];
}

/** Throws InvalidReply. */
export function matchReply(rows: readonly ReplyRow[], packet: PacketFindings): MatchedReply {
  const matcher = new ReplyMatcher(packet);
  // Rows about earlier findings go first, so that what they close is not taken for the twin of a new one.
  const others = rows.filter((row) => !matcher.takeAnswer(row));
  for (const row of others) matcher.takeReport(row);
  return { answers: matcher.answers, fresh: matcher.fresh };
}

class ReplyMatcher implements MatchedReply {
  readonly answers = new Map<FindingStatus, Answer>();
  readonly fresh: MatchedReply["fresh"] = [];
  readonly #byId: ReadonlyMap<string, FindingStatus>;
  readonly #asked: ReadonlySet<string>;
  readonly #inPacket: ReadonlySet<string>;
  readonly #bySentence: ReadonlyMap<string, FindingStatus[]>;
  readonly #freshPlaces = new Set<string>();

  constructor(private readonly packet: PacketFindings) {
    this.#byId = new Map(packet.known.map((finding) => [finding.id, finding]));
    this.#asked = new Set(packet.asked);
    this.#inPacket = new Set([...packet.asked, ...packet.told]);
    const repeatable = packet.known.filter((finding) =>
      isFromReviewer(finding) &&
      (finding.open || finding.state === "duplicate" || (finding.dismissed && finding.intact))
    );
    this.#bySentence = Map.groupBy(repeatable, sentenceOf);
  }

  /** Returns false for a row that is no answer about an earlier finding. */
  takeAnswer(row: ReplyRow): boolean {
    const finding = this.#earlierFinding(row);
    const state = row.state ?? "persists";
    // Another reply can take a finding off the list after the packet was made, and that is no fault of this one.
    if (row.id && this.#inPacket.has(row.id) && !this.#byId.has(row.id)) return state === "fixed" || !row.report;
    if (!finding || state === "new") return false;
    // Only the reviewer that was asked about a finding may close it. A row that describes a problem is still a report.
    if (!this.#asked.has(finding.id)) {
      const isAboutIt = !row.report || (finding.dismissed !== null && isSamePlace(finding, row.report));
      return state === "fixed" || isAboutIt;
    }
    const earlier = this.answers.get(finding);
    if (earlier && !row.state) return false;
    if (earlier && earlier.state !== state) throw new InvalidReply(`it gives ${finding.id} two states`);
    // The same finding said to be in two places is two findings.
    if (earlier?.report && row.report && state !== "fixed" && !isSamePlace(earlier.report, row.report)) return false;
    const original = state === "duplicate" ? this.#originalOf(row, finding) : undefined;
    this.answers.set(finding, { state, report: row.report ?? earlier?.report, original });
    return true;
  }

  takeReport(row: ReplyRow): void {
    const { report } = row;
    if (!report || row.state === "fixed") {
      throw new InvalidReply(`it names ${row.id ?? "no id"} as ${row.state}, which is no previous finding`);
    }
    const twin = this.#twinOf(report);
    if (twin && this.#standsFor(twin)) {
      if (!twin.dismissed) this.answers.set(twin, { state: "persists", report });
      return;
    }
    const place = `${sentenceOf(report)} ${report.location.line}`;
    if (this.#freshPlaces.has(place)) return;
    this.#freshPlaces.add(place);
    this.fresh.push({ report, original: twin ?? (row.state === "duplicate" ? this.#originalOf(row) : undefined) });
  }

  #earlierFinding({ id, state, report }: ReplyRow): FindingStatus | undefined {
    if (!id) return undefined;
    const exact = this.#inPacket.has(id) ? this.#byId.get(id) : undefined;
    const finding = exact ?? this.#typed(id);
    const isInItsFile = !report || report.location.file === finding?.location.file;
    // With no state, "1" is far more likely the model's own numbering than a way to write F-001.
    if (!state) return isInItsFile && exact && !isAnotherProblem(exact, report) ? exact : undefined;
    return exact ?? (isInItsFile ? finding : undefined);
  }

  #typed(id: string): FindingStatus | undefined {
    const number = findingNumber(id);
    return number === undefined ? undefined : this.#byId.get(findingId(number));
  }

  /** Undefined where the original is closed, or only a gate would ever close it: nothing may vanish behind those. */
  #originalOf({ duplicate_of }: ReplyRow, duplicate?: FindingStatus): FindingStatus | undefined {
    const original = duplicate_of ? this.#typed(duplicate_of) : undefined;
    if (!original || original === duplicate) {
      throw new InvalidReply("a duplicate must name another previous finding in duplicate_of");
    }
    return original.open && isFromReviewer(original) ? original : undefined;
  }

  /**
   * The same words about the same line. Once an open finding's lines have changed, its line is only a guess, so its words
   * are enough. While they stand, the same words about another line are another finding, which must not take its place.
   */
  #twinOf(report: Report): FindingStatus | undefined {
    const alike = (this.#bySentence.get(sentenceOf(report)) ?? [])
      .filter((finding) => this.answers.get(finding)?.state !== "fixed");
    // An earlier row may have moved a finding, and its old line is then free for another.
    const lineOf = (finding: FindingStatus) => (this.answers.get(finding)?.report ?? finding).location.line;
    const onItsLine = alike.filter((finding) => lineOf(finding) === report.location.line);
    return onItsLine.find((finding) => this.#standsFor(finding)) ?? onItsLine.find(({ open }) => open) ??
      alike.find((finding) => !finding.intact && this.#asked.has(finding.id) && !this.answers.has(finding));
  }

  /** What another reviewer has already raised gets a finding of this reviewer's own, as its duplicate. */
  #standsFor(twin: FindingStatus): boolean {
    return twin.source === this.packet.reviewer || twin.dismissed !== null || this.#asked.has(twin.id);
  }
}

/** A model may number its own new finding "F-001". It then has other words, and is far away, or worse than one dismissed. */
function isAnotherProblem(finding: FindingStatus, report: Report | undefined): boolean {
  if (!report || sentenceOf(report) === sentenceOf(finding)) return false;
  if (finding.dismissed) return isWorse(report.severity, finding.severity);
  const [was, now] = [finding.location.line, report.location.line];
  return finding.intact && was !== null && now !== null && Math.abs(was - now) > finding.span + NEARBY_LINES;
}

/** The file and the problem, whatever its letter case and punctuation. */
function sentenceOf({ location, problem }: Pick<Report, "location" | "problem">): string {
  return JSON.stringify([location.file, problem.toLowerCase().replace(/[\s.,;:!]+/g, " ").trim()]);
}
