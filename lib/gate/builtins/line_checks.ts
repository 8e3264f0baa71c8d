// What the built-in gates look for in one added line: conflict markers, stray whitespace and secrets.

import type { AddedLine } from "../../git/line_diff.ts";
import { KEY_BLOCK_START, PROVIDER_TOKENS, SECRET_WORD, URL_PASSWORD } from "../../store/secret_shapes.ts";

/** Says what is wrong with one added line. A message never quotes the line. */
export type LineCheck = (line: AddedLine, path: string) => { rule: string; message: string } | undefined;

const PROSE = /\.(md|markdown|mdx|rst|adoc|txt)$/i;

export const conflictMarkers: LineCheck = ({ text }, path) => {
  // In prose, seven equals signs underline a heading.
  const marker = /^(<{7}|>{7}|\|{7})( |\r?$)/.test(text) || (/^={7}\r?$/.test(text) && !PROSE.test(path));
  return marker ? { rule: "conflict-marker", message: "Leftover conflict marker" } : undefined;
};

export const whitespace: LineCheck = (line, path) => {
  if (/\.(patch|diff)$/i.test(path)) return undefined;
  const text = line.text.replace(/\r$/, "");
  const isMarkdownBreak = /\.(md|markdown|mdx)$/i.test(path) && /\S {2}$/.test(text.slice(-3));
  if (endsInBlank(text) && !isMarkdownBreak) return { rule: "trailing-whitespace", message: "Trailing whitespace" };
  if (/^\t* +\t/.test(text)) return { rule: "space-before-tab", message: "Space before a tab in the indent" };
  if (text === "" && line.endsFile) return { rule: "blank-line-at-end", message: "Blank line at the end of the file" };
};

/** review-fix-loop's check, with its words and without exceptions. */
export const untrackedWhitespace: LineCheck = ({ text }) =>
  endsInBlank(text.replace(/\r$/, "")) ? { rule: "git-diff-check", message: "trailing whitespace." } : undefined;

function endsInBlank(text: string): boolean {
  return text.endsWith(" ") || text.endsWith("\t");
}

const ANY_PROVIDER_TOKEN = new RegExp(PROVIDER_TOKENS.map(([, pattern]) => pattern.source).join("|"));
const QUOTED_ASSIGNMENT = new RegExp(
  `${SECRET_WORD}["']?[ \\t]{0,8}(?::=|=>|=|:)[ \\t]{0,8}["'\`]([^\\s"'\`]{12,512})["'\`]`,
  "i",
);
const BARE_ASSIGNMENT = new RegExp(`^(?:export )?\\w{0,60}${SECRET_WORD}=([\\w+/=-]{16,512})\\s*$`, "i");
const PLACEHOLDER =
  /[$<{%*]|example|changeme|placeholder|dummy|fake|redacted|your[_-]|xxxx|^test|^(pass(word|wd)?|secret|pwd)$/i;
const ALLOWED = /rereview:allow-secret|gitleaks:allow|pragma: allowlist secret/;

export const secrets: LineCheck = ({ text }) => {
  const kind = secretKind(text);
  if (!kind || ALLOWED.test(text)) return undefined;
  const hint = 'remove it, or put "rereview:allow-secret" on the line if it is not real';
  return { rule: "secret", message: `This looks like a secret (${kind}); ${hint}` };
};

function secretKind(text: string): string | undefined {
  // One combined pattern clears most lines faster than the patterns do one by one.
  if (ANY_PROVIDER_TOKEN.test(text)) return PROVIDER_TOKENS.find(([, pattern]) => pattern.test(text))?.[0];
  if (KEY_BLOCK_START.test(text)) return "private key";
  if (hasRealUrlPassword(text)) return "password in a URL";
  const value = (QUOTED_ASSIGNMENT.exec(text) ?? BARE_ASSIGNMENT.exec(text))?.[1];
  return value && looksRandom(value) && !PLACEHOLDER.test(value) ? "assigned value" : undefined;
}

function hasRealUrlPassword(text: string): boolean {
  const match = URL_PASSWORD.exec(text);
  if (!match) return false;
  const [matched, beforePassword, password = ""] = match;
  const isLocal = /^@(localhost|127\.0\.0\.1)\b/.test(text.slice(match.index + matched.length));
  const repeatsUserName = beforePassword === `://${password}:`;
  return !PLACEHOLDER.test(password) && !isLocal && !repeatsUserName;
}

/** Keys switch between letters and digits far more often than names and paths do. */
function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0) >= 3 && !value.includes("://");
}
