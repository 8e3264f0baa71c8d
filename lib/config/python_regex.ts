const WORD = "\\p{L}\\p{N}_";
const SHORTHANDS: Readonly<Record<string, string>> = {
  w: `[${WORD}]`,
  W: `[^${WORD}]`,
  d: "\\p{Nd}",
  D: "\\P{Nd}",
};
const ANCHORS: Readonly<Record<string, string>> = {
  A: "^",
  Z: "$",
  z: "$",
  b: `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`,
  B: `(?:(?<=[${WORD}])(?=[${WORD}])|(?<![${WORD}])(?![${WORD}]))`,
};

const ESCAPE = String.raw`\\(?:x\w{2}|u\w{4}|U\w{8}|0[0-7]{0,2}|[0-7]{3}|[^])`;
const TOKEN = new RegExp(
  [
    ESCAPE,
    String.raw`\[\^?\]?(?:\\[^]|[^\]\\])*\]`,
    String.raw`\(\?(?:P<|P=\w+\)|#[^)]*\)|>)`,
    String.raw`(?:[*+?]|\{(?:\d+|\d*,\d*)\})[?+]?`,
    "[^]",
  ].join("|"),
  "guy",
);

/**
 * Compiles a pattern in Python's dialect to match from the start of a line, as `re.match` does. JavaScript's
 * `(?<name>…)` works too. Throws a SyntaxError for what cannot be translated.
 */
export function compilePythonRegex(pattern: string): RegExp {
  const [prefix = ""] = /^(\(\?[aimsux]+\))*/.exec(pattern)!;
  const unicode = !prefix.includes("a");
  let source = "";
  let inComment = false;
  let previous = "";
  for (const [token] of pattern.slice(prefix.length).matchAll(TOKEN)) {
    if (prefix.includes("x")) {
      inComment = token === "#" || (inComment && !token.includes("\n"));
      if (inComment || /^\s$/.test(token)) continue;
    }
    source += previous === "(" && token[0] === "?" ? token : translate(token, unicode);
    previous = token;
  }
  return new RegExp(source, `vy${[...new Set(prefix.match(/[ims]/g))].join("")}`);
}

function translate(token: string, unicode: boolean): string {
  if (token.length > 1 && token[0] === "\\") {
    const letter = token[1]!;
    return (unicode || /[AZz]/.test(letter) ? ANCHORS[letter] : undefined) ?? translateEscape(token, unicode);
  }
  if (token.length > 1 && token[0] === "[") return translateClass(token, unicode);
  if (token === "(?P<") return "(?<";
  if (token.startsWith("(?P=")) return `\\k<${token.slice(4, -1)}>`;
  if (token.startsWith("(?#")) return "";
  // JavaScript has no atomic groups or possessive repeats. The plain forms match the same lines, and at worst more.
  if (token === "(?>") return "(?:";
  if (/^([*+?]|\{.+\})/.test(token)) return token.replace(/(?<=.)\+$/, "").replace("{,", "{0,");
  return /[{}\]]/.test(token) ? literal(token) : token;
}

function translateEscape(token: string, unicode: boolean): string {
  const body = token.slice(1);
  if (unicode && SHORTHANDS[body]) return SHORTHANDS[body];
  if (body === "a") return literal("\x07");
  if (/^U\w{8}$/.test(body)) return `\\u{${body.slice(1)}}`;
  if (/^(0[0-7]*|[0-7]{3})$/.test(body)) return literal(String.fromCharCode(parseInt(body, 8)));
  return /^[A-Za-z0-9]/.test(body) ? token : literal(body);
}

function translateClass(token: string, unicode: boolean): string {
  const negated = token[1] === "^";
  const items = token.slice(negated ? 2 : 1, -1).match(new RegExp(`${ESCAPE}|[^]`, "gu")) ?? [];
  const one = (item: string) => item.length > 1 && item[0] === "\\" ? translateEscape(item, unicode) : literal(item);
  let members = "";
  for (let at = 0; at < items.length; at++) {
    members += one(items[at]!);
    if (items[at + 1] === "-" && at + 2 < items.length) members += `-${one(items[at += 2]!)}`;
  }
  return `[${negated ? "^" : ""}${members}]`;
}

function literal(character: string): string {
  return `\\u{${character.codePointAt(0)!.toString(16)}}`;
}
