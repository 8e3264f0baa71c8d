// Takes secrets out of whatever is stored or printed, such as the output of a gate.

import type { Environment } from "../process/find_program.ts";
import { KEY_BLOCK_END, KEY_BLOCK_START, PROVIDER_TOKENS, SECRET_WORD, URL_PASSWORD } from "./secret_shapes.ts";

const MARK = "[REDACTED]";
/** Shorter values would match ordinary words and numbers. */
const SHORTEST_SECRET = 6;

const SECRET_NAME = /TOKEN(?!I)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|_(KEY|PASS|PWD|PAT|AUTH)(_|$)/i;
const NAMES_A_PLACE = /_(FILE|PATH|DIR|SOCK)$/i;
const SECRET_FLAG = `--?[\\w-]{0,40}?${SECRET_WORD}`;
const WHOLE_SECRET_FLAG = new RegExp(`^${SECRET_FLAG}$`, "i");
const WORDS_AFTER_A_FLAG = /^(flag|option|argument|parameter|value|must|needs|requires|takes|with|when|instead)\W?$/i;

/** Every shape has an operator, a space, or a long run. Most short strings have none, and skip the costly patterns. */
const MAY_HOLD_A_SHAPE = /[:=\s]|[\w+/-]{20}/;
const TOKEN_SHAPES = new RegExp(PROVIDER_TOKENS.map(([, pattern]) => pattern.source).join("|"), "g");
const KEY_BLOCKS = new RegExp(`${KEY_BLOCK_START.source}[^]*?(?:${KEY_BLOCK_END.source}|$)`, "g");
const URL_PASSWORDS = new RegExp(URL_PASSWORD, "g");
const AUTHORIZATION = /(authorization["']?[ \t]{0,8}[:=][ \t]{0,8}["']?(?:bearer|basic|token)[ \t]+)[\w.~+/=-]+/gi;
const BEARER = /(\bbearer[ \t]+)([\w.~+/=-]+)/gi;
const VALUE = `"[^"\\n]{1,4096}"|'[^'\\n]{1,4096}'|\\\\"[^"\\n]{1,4096}\\\\"|[^\\s;&]+`;
const FLAGS = new RegExp(`((?<![\\w-])${SECRET_FLAG}[ \\t]+)(?!-)(${VALUE})`, "gi");
const ASSIGNMENTS = new RegExp(`(${SECRET_WORD}\\\\?["']?[ \\t]{0,8}(:=|=>|=(?!=)|:(?!:))[ \\t]{0,8})(${VALUE})`, "gi");

/** `STRIPE_KEY=…`, and curl's `-u name:password`. */
const SHELL_SECRETS =
  /(\b[A-Z][A-Z\d_]{0,60}_(?:KEY|PASS|PWD|PAT|AUTH)=|(?<!\S)(?:-u|--user) ["']?[\w.@-]{1,64}:(?!\d+\b))[^\s;&]{4,}/g;
/** One line of a key block, which a tool that reports line by line has parted from its header. */
const KEY_BODY_LINE = /(?<=^|[\s:])[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6})?$/gm;

/** Removes secrets from text by their shape, and by the values of secret-named variables. */
export class Redactor {
  readonly #values: string[];

  constructor(...environments: Environment[]) {
    const values = environments.flatMap(secretValuesOf)
      .flatMap((value) => [value, ...value.split(/\r?\n/), JSON.stringify(value).slice(1, -1)])
      .filter((value) => value.length >= SHORTEST_SECRET && !/^(enabled|disabled|default|required)$/i.test(value));
    this.#values = [...new Set(values)].sort((a, b) => b.length - a.length);
  }

  text(text: string): string {
    if (text.length < SHORTEST_SECRET) return text;
    const blockless = text.includes("-----") ? text.replace(KEY_BLOCKS, MARK) : text;
    const valueless = this.#values.reduce((rest, value) => rest.replaceAll(value, MARK), blockless);
    if (!MAY_HOLD_A_SHAPE.test(valueless)) return valueless;
    return valueless
      .replace(TOKEN_SHAPES, MARK)
      .replace(KEY_BODY_LINE, (line) => looksRandom(line) ? MARK : line)
      .replace(SHELL_SECRETS, `$1${MARK}`)
      .replace(URL_PASSWORDS, `$1${MARK}`)
      .replace(AUTHORIZATION, `$1${MARK}`)
      .replace(BEARER, (all, lead, value) => /^[A-Za-z][a-z]*\.?$/.test(value) ? all : lead + MARK)
      .replace(
        FLAGS,
        (all, lead, value) => value.length < 4 || WORDS_AFTER_A_FLAG.test(value) ? all : lead + hide(value),
      )
      .replace(ASSIGNMENTS, (all, lead, operator, value, at, whole) => {
        return operator !== ":" || isValueNotProse(value, whole, [at, at + all.length]) ? lead + hide(value) : all;
      });
  }

  /** In a command line, a flag and its value are separate strings. */
  argv(argv: readonly string[]): string[] {
    const isSecretFlag = (word = "") => word[0] === "-" && WHOLE_SECRET_FLAG.test(word);
    return argv.map((word, index) => isSecretFlag(argv[index - 1]) && word[0] !== "-" ? MARK : this.text(word));
  }

  /** Redacts every string in a JSON value. */
  json(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) {
      return value.every((item) => typeof item === "string") ? this.argv(value) : value.map((item) => this.json(item));
    }
    const members = Object.entries(value).map(([key, item]) => {
      const isSecret = typeof item === "string" && isSecretName(key);
      return [key, isSecret ? MARK : this.json(item)];
    });
    return Object.fromEntries(members);
  }
}

function secretValuesOf(env: Environment): string[] {
  const secrets = Object.entries(env).filter(([name, value]) => {
    const [, part, number] = /^GIT_CONFIG_(KEY|VALUE)_(\d+)$/.exec(name) ?? [];
    if (!part) return isSecretName(name);
    // A key names a git setting, and is a secret only if it holds a URL with a login. It says what its value is.
    const key = env[`GIT_CONFIG_KEY_${number}`] ?? "";
    return part === "KEY" ? value.includes("@") : /\.extraheader$/i.test(key) || isSecretName(key.replace(/.*\./, ""));
  });
  return secrets.map(([, value]) => value);
}

function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !NAMES_A_PLACE.test(name);
}

/** Tells base64 from a hash in hex, or from a long path, by how often its letter case changes. */
function looksRandom(line: string): boolean {
  const changes = line.match(/[a-z][A-Z\d]/g)?.length ?? 0;
  return changes > 5 && /[A-Z]/.test(line);
}

/** Replaces a value, and keeps its quotes. */
function hide(value: string): string {
  const quote = /^\\?["']/.exec(value)?.[0] ?? "";
  return value.length > quote.length && value.endsWith(quote) ? quote + MARK + quote : MARK;
}

/** Tells `password: hunter2` from "Unexpected token: expected a name". */
function isValueNotProse(value: string, text: string, [start, end]: [number, number]): boolean {
  if (/^\\?["']/.test(value)) return /\w{3}/.test(value);
  if (value.length >= 4 && /[\d_@#$%!+=/-]|[a-z][A-Z]/.test(value.replace(/\W$/, ""))) return true;
  const endsLine = /^[ \t\r]*(\n|$)/.test(text.slice(end, end + 16));
  const before = text.slice(Math.max(0, start - 64), start);
  const startsLineOrIsAName = /(^|\n)[ \t-]*$|[\w.-]$/.test(before);
  return endsLine && startsLineOrIsAName && /\w{3}/.test(value);
}
