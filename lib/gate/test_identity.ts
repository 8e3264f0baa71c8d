// Says when two failures of a test are the same one, which decides whether a dismissal still excuses it.

import { digestText } from "../digest.ts";
import type { TestIdentity } from "../store/formats/gate_result.ts";

const HASH_LENGTH = 16;

/** What differs from run to run, or moves when a line is added, though the test fails as it did. */
const NOISE: readonly (readonly [RegExp, string])[] = [
  [/\/pytest-of-[^/\s]{1,100}\/pytest-\d+(\/popen-gw\d+)?/g, "/pytest"],
  [/(\/tmp|\/var\/folders\/[\w+-]+\/[\w+-]+\/T)\/[\w.-]+/g, "TEMPORARY"],
  [/(\.[A-Za-z]\w{0,9})(:\d+){1,2}\b/g, "$1"],
  [/(\.\w{1,10}"?,? \(?)line \d+/g, "$1line"],
  // A shorter hexadecimal number is more likely a value that the test compares.
  [/\b0x[0-9a-f]{9,16}\b|(?<=\bat )0x[0-9a-f]+|(?<=\w@)[0-9a-f]{6,8}\b|(?<=\.\.\.)[x0-9a-f]{4,16}(?=>)/gi, "ADDRESS"],
  [/\b(id='|goroutine |pid[ =]|localhost:|127\.0\.0\.1:)\d+/gi, "$1"],
  [/\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?|\b\d\d:\d\d:\d\d\.\d+/g, "TIME"],
  [/(?<![\w.])(\d+h)?(\d+m)?\d+(\.\d+)?(e-\d+)? ?([nµμum]?s|secs?|(milli)?seconds?)\b/g, "DURATION"],
];

/** Serves one run of a gate. */
export class TestIdentities {
  readonly #seen = new Map<string, number>();

  /** `root` is the folder that holds the repository's files, which is no part of a failure. */
  constructor(private readonly root: string) {}

  async of(name: string, failure: string): Promise<TestIdentity> {
    const steadyName = name.replaceAll(`${this.root}/`, "");
    let text = failure.replaceAll(this.root, ".");
    for (const [pattern, replacement] of NOISE) text = text.replace(pattern, replacement);
    // Runners allow two tests one name. Each is counted, so that one dismissal never covers both.
    const key = `${steadyName}\n${text}`;
    const earlier = this.#seen.get(key) ?? 0;
    this.#seen.set(key, earlier + 1);
    const hash = await digestText(`${earlier}\n${key}`);
    return { name: steadyName, failure: hash.slice(-HASH_LENGTH) };
  }
}
