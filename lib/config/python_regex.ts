// Translates Python's regular expressions, which review-fix-loop's configs hold, into JavaScript's.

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
  // Flags, such as `(?ix)`, stand at the start.
  const prefix = /^(\(\?[aimsux]+\))*/.exec(pattern)?.[0] ?? "";
  const unicode = !prefix.includes("a");
  let source = "";
  let inComment = false;
  let previous = "";
  for (const [token] of pattern.slice(prefix.length).matchAll(TOKEN)) {
    if (prefix.includes("x")) {
      inComment = token === "#" || (inComment && !token.includes("\n"));
      if (inComment || /^\s$/.test(token)) continue;
    }
    const opensSpecialGroup = previous === "(" && token[0] === "?";
    source += opensSpecialGroup ? token : translate(token, unicode);
    previous = token;
  }
  return new RegExp(source, `vy${[...new Set(prefix.match(/[ims]/g))].join("")}`);
}

function isEscape(token: string): boolean {
  return token.length > 1 && token[0] === "\\";
}

function translate(token: string, unicode: boolean): string {
  if (isEscape(token)) {
    const letter = token.charAt(1);
    const anchor = ANCHORS[letter];
    // JavaScript's own word boundaries know only ASCII, which is what the flag `a` asks for.
    const keepsBoundary = !unicode && (letter === "b" || letter === "B");
    return anchor && !keepsBoundary ? anchor : translateEscape(token, unicode);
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
  let members = "";
  let previous: "none" | "character" | "dash" = "none";
  for (const [index, item] of items.entries()) {
    // A dash makes a range only between two characters, and the end of one range cannot start another.
    if (item === "-" && previous === "character" && index < items.length - 1) {
      members += "-";
      previous = "dash";
    } else {
      members += isEscape(item) ? translateEscape(item, unicode) : literal(item);
      previous = previous === "dash" ? "none" : "character";
    }
  }
  return `[${negated ? "^" : ""}${members}]`;
}

function literal(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
}
