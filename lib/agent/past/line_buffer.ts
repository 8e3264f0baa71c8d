// Collects one line of JSON in a fixed amount of memory, by leaving out its longest strings: images, and huge outputs.

import { LIMITS } from "../../limits.ts";

/** Stands in for a string that was left out. */
export const CUT = "[too long for rereview to read]";

const CUT_BYTES = new TextEncoder().encode(CUT);
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export class LineBuffer {
  readonly #bytes = new Uint8Array(LIMITS.importedLineBytes);
  readonly #decoder = new TextDecoder();
  #length = 0;
  #isTooLong = false;
  /** Strings are looked for only once the line is long enough to hold one that must go. */
  #isScanning = false;
  /** Where the content of the open string starts. Undefined between strings. */
  #stringStart: number | undefined;
  #isCutting = false;
  /** The last byte was a backslash that escapes the next. */
  #isEscaping = false;

  add(part: Uint8Array): void {
    if (!this.#isScanning && this.#length + part.length > LIMITS.importedStringBytes) {
      const held = this.#bytes.subarray(0, this.#length);
      this.#length = 0;
      this.#isScanning = true;
      // Nothing so short is cut, so each byte is copied onto itself.
      this.#scan(held);
    }
    if (this.#isScanning) this.#scan(part);
    else this.#append(part);
  }

  /** Ends the line, and starts the next. Undefined if it is too long even without its longest strings. */
  take(): string | undefined {
    const text = this.#isTooLong ? undefined : this.#decoder.decode(this.#bytes.subarray(0, this.#length));
    this.#length = 0;
    this.#stringStart = undefined;
    this.#isTooLong =
      this.#isScanning =
      this.#isCutting =
      this.#isEscaping =
        false;
    return text;
  }

  #scan(part: Uint8Array): void {
    let copied = 0;
    for (let at = 0; at < part.length && !this.#isTooLong; at++) {
      const byte = part[at];
      if (this.#isEscaping) this.#isEscaping = false;
      else if (byte === BACKSLASH) this.#isEscaping = true;
      else if (byte === QUOTE) {
        this.#addUnlessCut(part.subarray(copied, at));
        copied = at + 1;
        this.#append(part.subarray(at, copied));
        this.#stringStart = this.#stringStart === undefined ? this.#length : undefined;
        this.#isCutting = false;
      }
    }
    this.#addUnlessCut(part.subarray(copied));
  }

  #addUnlessCut(part: Uint8Array): void {
    if (this.#isCutting) return;
    const start = this.#stringStart;
    if (start === undefined || this.#length - start + part.length <= LIMITS.importedStringBytes) {
      this.#append(part);
      return;
    }
    this.#length = start;
    this.#isCutting = true;
    this.#append(CUT_BYTES);
  }

  #append(part: Uint8Array): void {
    if (this.#length + part.length > this.#bytes.length) this.#isTooLong = true;
    if (this.#isTooLong) return;
    this.#bytes.set(part, this.#length);
    this.#length += part.length;
  }
}
