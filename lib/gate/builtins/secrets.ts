// Finds secrets in added lines, and tells them from the placeholders that docs and tests hold.

import {
  KEY_BLOCK_END,
  KEY_BLOCK_START,
  PROVIDER_TOKENS,
  SECRET_WORD,
  URL_PASSWORD,
} from "../../store/secret_shapes.ts";
import type { GateContext } from "../context.ts";
import type { LineProblem, Sifted } from "./added_lines.ts";
import { linesAround } from "./blob_lines.ts";
import type { LineCheck } from "./line_checks.ts";
import { isPlaceholder, isPlaceholderPassword, isPlaceholderToken, looksRandom } from "./placeholders.ts";

const ANY_PROVIDER_TOKEN = new RegExp(PROVIDER_TOKENS.map(([, pattern]) => pattern.source).join("|"));
const EACH_PROVIDER_TOKEN = PROVIDER_TOKENS.map(([name, pattern]) => ({ name, pattern: new RegExp(pattern, "g") }));
const URL_PASSWORDS = new RegExp(URL_PASSWORD, "g");
const QUOTED_ASSIGNMENTS = new RegExp(
  `${SECRET_WORD}["']?[ \\t]{0,8}(?::=|=>|=|:)[ \\t]{0,8}["'\`]([^\\s"'\`]{12,512})["'\`]`,
  "gi",
);
const BARE_ASSIGNMENT = new RegExp(`^(?:export )?\\w{0,60}${SECRET_WORD}=([\\w+/=-]{16,512})\\s*$`, "gi");
const ALLOWED = /rereview:allow-secret|gitleaks:allow|pragma: allowlist secret/;

/** Room for the headers of an encrypted key, and the blank line after them. */
const LINES_BEFORE_KEY_BODY = 6;

export const secrets: LineCheck = ({ text }) => {
  const kind = secretKind(text) ?? (KEY_BLOCK_START.test(text) ? "private key" : undefined);
  if (!kind || ALLOWED.test(text)) return undefined;
  // A PEM file may have any text above the key, and none on its first line.
  const wayOut = kind === "private key"
    ? 'remove it, or put "rereview:allow-secret" on the line above if only tests use it'
    : 'remove it, or put "rereview:allow-secret" on the line if it is not real';
  return { rule: "secret", message: `This looks like a secret (${kind}); ${wayOut}` };
};

/** Every match on the line is tried, so that a placeholder cannot hide a real key after it. */
function secretKind(text: string): string | undefined {
  // One combined pattern clears most lines faster than the patterns do one by one.
  for (const { name, pattern } of ANY_PROVIDER_TOKEN.test(text) ? EACH_PROVIDER_TOKEN : []) {
    if (text.matchAll(pattern).some(([token]) => !isPlaceholderToken(token))) return name;
  }
  if (text.includes("://") && text.matchAll(URL_PASSWORDS).some(isRealUrlPassword)) return "password in a URL";
  const assigned = [...text.matchAll(QUOTED_ASSIGNMENTS), ...text.matchAll(BARE_ASSIGNMENT)];
  return assigned.some(([, value = ""]) => looksRandom(value) && !isPlaceholder(value)) ? "assigned value" : undefined;
}

function isRealUrlPassword({ 0: matched, 1: lead = "", 2: password = "", index, input }: RegExpExecArray): boolean {
  const afterPassword = index + matched.length + "@".length;
  const [host = ""] = /^[\w.-]+|^\[[\w:]+\]/.exec(input.slice(afterPassword, afterPassword + 256)) ?? [];
  return !isPlaceholderPassword({ user: lead.slice("://".length, -1), password, host });
}

/** Code that reads keys, and docs that show where one goes, have the first line of a key and nothing after it. */
export async function withoutHarmlessKeyBlocks(
  found: readonly LineProblem[],
  { workspace }: GateContext,
): Promise<Sifted> {
  const keyStarts = new Set(found.filter(({ text }) => KEY_BLOCK_START.test(text) && !secretKind(text)));
  const files = await linesAround(workspace.objects, [...keyStarts]);
  const problems = found.filter((problem) => {
    const lines = keyStarts.has(problem) ? files.get(problem.oid) : undefined;
    if (!lines) return true;
    const isAllowed = ALLOWED.test(lines[problem.line - 2] ?? "");
    return !isAllowed && holdsKey(lines.slice(problem.line - 1, problem.line + LINES_BEFORE_KEY_BODY).join("\n"));
  });
  return { problems, warnings: [] };
}

function holdsKey(text: string): boolean {
  return text.split(KEY_BLOCK_START).slice(1).some((rest) => {
    const [body = ""] = rest.split(KEY_BLOCK_END, 1);
    // JSON may escape a slash.
    const runs = body.replaceAll("\\/", "/").match(/[A-Za-z\d+/]{32,}/g) ?? [];
    return runs.some((run) => /[\d+/]/.test(run) && /[A-Z]/.test(run));
  });
}
