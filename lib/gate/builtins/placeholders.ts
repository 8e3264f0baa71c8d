// Tells what people write in place of a secret from a real one. A real key is random and may hold any few letters by
// chance, so each sign here is too long, or too plainly a word, to turn up in one.

/** In one letter case, or with a capital first. */
function spelled(...words: string[]): string {
  return words.flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]).join("|");
}

const TELLING_WORD = new RegExp(spelled("example", "placeholder", "changeme", "redacted", "replaceme", "notareal"));
const SHORT_WORDS = spelled("your", "fake", "dummy", "sample", "mock", "insert", "replace", "invalid");
const WORD_ON_ITS_OWN = new RegExp(`(^|[_.-])(${SHORT_WORDS})([_.-]|$)`);
const FILLER = /x{8}|X{8}|0{16}/;

/** A payload that starts `{"sub":"1234567890"`, as the sample on jwt.io and its many copies do. */
const SAMPLE_WEB_TOKEN = /\.eyJzdWIiOiIxMjM0NTY3ODkwI/;

/** For text in the shape of a provider's token. */
export function isPlaceholderToken(token: string): boolean {
  return [TELLING_WORD, WORD_ON_ITS_OWN, FILLER, SAMPLE_WEB_TOKEN].some((sign) => sign.test(token)) || isPhrase(token);
}

/** Such as `xoxb-team-bot-token`. */
function isPhrase(token: string): boolean {
  const parts = token.split(/[_-]/);
  return parts.length > 2 &&
    parts.every((part) => /^([a-z]{1,15}\d{0,3}|[A-Z]{1,15}|[A-Z][a-z]{1,14}|\d{1,4})$/.test(part));
}

/** A variable, a format's field or a mask. One such sign amid other characters is a strong password's punctuation. */
const TO_BE_FILLED_IN = /^[$<{%*]|\$[{(]|[\W_]\$\w|\$[A-Z_]{3,}\b|<.*>|\{.*\}|%[sdv]\b|%\(|%\w+%|\*\*/;
const STAND_IN = /^\[.*\]$|example|changeme|placeholder|dummy|fake|redacted|your[_-]|xxxx|^test/i;
const STOCK_WORDS = /^(my|top|very|s(u|oo)per|secret|pass(word|wd)?|pwd|foo|bar|baz|[_.-])+(1|123\d*)?$/i;
const LETTER_FOR_DIGIT: Readonly<Record<string, string>> = { 0: "o", 3: "e", 4: "a", 5: "s" };

/** Such as `password123` and `s3cret`. Digits for letters together with capitals are how people make real passwords. */
function isStockPassword(value: string): boolean {
  const inLetters = value.replace(/\d/g, (digit) => LETTER_FOR_DIGIT[digit] ?? digit);
  return STOCK_WORDS.test(value) || (value === value.toLowerCase() && STOCK_WORDS.test(inLetters));
}

/** Keys switch between letters and digits far more often than names and paths do. An address names a public thing. */
export function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0) >= 3 && !/:\/\/|^(urn|arn):/.test(value);
}

/** For a value that only its name marks as a secret, so that less is needed to clear it. */
export function isPlaceholder(value: string): boolean {
  return TO_BE_FILLED_IN.test(value) || STAND_IN.test(value) || isStockPassword(value) || isPlaceholderToken(value);
}

const LOCAL_HOST = /^(localhost|127\.0\.0\.1|\[::1\])$/;
/** The names that are reserved for documentation, and those that people use as such. */
const SAMPLE_HOST = /(^|\.)example\.(com|org|net)$|\.(example|test|invalid)$|^([a-z]|foo|bar|host(name)?)$/i;
const SHORTEST_PASSWORD = 4;

export function isPlaceholderPassword(
  { user, password, host }: { user: string; password: string; host: string },
): boolean {
  if (password === user || user === "anonymous" || LOCAL_HOST.test(host)) return true;
  // In a URL, a percent sign may encode a real password's punctuation, and people change the host and leave the rest.
  const unencoded = password.replace(/%[\dA-F]{2}/gi, "");
  if (looksRandom(unencoded)) return isPlaceholder(unencoded);
  // In a URL with several hosts, as in `a:b@one,c:d@two`, the match runs from the first password to the last.
  const passwords = password.split(/(?:@[^,]*)?,[^:]*:/);
  return SAMPLE_HOST.test(host) || passwords.every((one) => one.length < SHORTEST_PASSWORD || isPlaceholder(one));
}
