// Writes findings as the request that creates a pull request review on GitHub. One comment on a line outside the diff
// makes GitHub refuse the whole review, so a finding goes inline only where the commit's own diff shows its line.

import { committedChanges } from "../git/history.ts";
import { hunksBetween, type VersionPair } from "../git/hunks.ts";
import type { ObjectStore } from "../git/object_store.ts";
import { findRenames } from "../git/renames.ts";
import { sameVersion } from "../git/version.ts";
import { markdownText } from "../markdown.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { count } from "../wording.ts";
import { markdownFacts, markdownTitle } from "./export.ts";
import type { FindingView } from "./finding_view.ts";

/** The unchanged lines that GitHub shows around a hunk. */
const CONTEXT_LINES = 3;
/** GitHub takes 65,536 characters in a body. The rest is room for the line that says what was left out. */
const BODY_LENGTH = 65_000;

export interface GithubReview {
  commit_id: string | undefined;
  event: "COMMENT";
  body: string;
  comments: { path: string; line: number; side: "RIGHT"; body: string }[];
}

interface ReviewedChange {
  objects: ObjectStore;
  live: LiveChange;
}

export async function githubReview(
  findings: readonly FindingView[],
  { warnings, unread, ...change }: ReviewedChange & { warnings: readonly string[]; unread: readonly string[] },
): Promise<GithubReview> {
  const isInDiff = await linesInDiff(new Set(findings.map(({ location }) => location.file)), change);
  const comments: GithubReview["comments"] = [];
  const others: string[] = [];
  for (const finding of findings) {
    const { file, line } = finding.location;
    const body = commentOn(finding);
    const isPlaced = finding.open && !finding.location_missing && file !== null && line !== null;
    if (isPlaced && isInDiff(file, line)) comments.push({ path: file, line, side: "RIGHT", body });
    else others.push(body);
  }
  const open = count(findings.filter(({ open }) => open).length, "finding is", "findings are");
  const inline = comments.length > 0 ? `, with ${count(comments.length, "comment")} in the diff` : "";
  // Without this, a change that nobody read would look like one in which nothing was found.
  const notRead = unread.length > 0 ? ` ${count(unread.length, "file has", "files have")} yet to be reviewed.` : "";
  const opening = [
    `**rereview:** ${open} open${inline}.${notRead}`,
    ...warnings.map((text) => `> ${markdownText(text)}`),
  ];
  const body = joinWithinLimit(opening.join("\n\n"), others);
  return { commit_id: change.live.head ?? undefined, event: "COMMENT", body, comments };
}

/** The first line lets a script see which findings it has already posted. */
function commentOn(finding: FindingView): string {
  const comment = `<!-- rereview ${finding.id} -->\n**${markdownTitle(finding)}**\n\n${markdownFacts(finding)}`;
  return comment.slice(0, BODY_LENGTH).toWellFormed();
}

function joinWithinLimit(opening: string, findings: readonly string[]): string {
  let body = opening.slice(0, BODY_LENGTH).toWellFormed();
  for (const [written, finding] of findings.entries()) {
    if (body.length + finding.length > BODY_LENGTH) {
      const rest = count(findings.length - written, "more finding does", "more findings do");
      return `${body}\n\n${rest} not fit here. \`rereview findings\` lists them all.`;
    }
    body += `\n\n${finding}`;
  }
  return body;
}

async function linesInDiff(
  files: ReadonlySet<string | null>,
  { objects, live }: ReviewedChange,
): Promise<(file: string, line: number) => boolean> {
  const changes = await committedChanges(objects.repository, live.base.commit, live.head);
  // In a file with edits that are not committed, a finding's line number is not the commit's.
  const reviewed = new Map(live.content.map(({ path, to }) => [path, to]));
  const wanted = changes.filter(({ path, to }) => to && files.has(path) && sameVersion(to, reviewed.get(path)));

  // GitHub shows a renamed file against its old self, and not as all new.
  const gone = changes.flatMap(({ from, to }) => from && !to ? [from] : []);
  const added = wanted.flatMap(({ path, from, to }) => to && !from ? [{ path, to }] : []);
  const positions = await findRenames(objects, gone, added.map(({ to }) => to));
  const comparisons = wanted.flatMap(({ path, from, to }) => {
    const origins = gone.filter((_, at) => added[positions[at] ?? -1]?.path === path);
    return (origins.length > 0 ? origins : [from]).map((origin) => ({ path, pair: [origin, to] as VersionPair }));
  });
  const hunks = await hunksBetween(objects, comparisons.map(({ pair }) => pair));
  const diffs = Map.groupBy(comparisons.map(({ path }, at) => ({ path, hunks: hunks[at] ?? [] })), ({ path }) => path);

  // Where a file has several possible origins, GitHub may have picked any of them.
  return (file, line) =>
    diffs.get(file)?.every(({ hunks }) =>
      hunks.some(({ newAt, added }) => line > newAt - CONTEXT_LINES && line <= newAt + added + CONTEXT_LINES)
    ) ?? false;
}
