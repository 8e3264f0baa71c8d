// Tells text from binary data where git cannot: git calls every file with a zero byte binary, and so all of UTF-16.

import { decodeNames } from "./names.ts";

/** Git looks this far for a zero byte. */
export const SAMPLE_BYTES = 8000;

const WIDE_ENCODINGS = ["UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"] as const;
export type Encoding = "UTF-8" | typeof WIDE_ENCODINGS[number];

/** Control characters that text does not use, undecodable bytes, unassigned characters, and padding with zeros. */
// deno-lint-ignore no-control-regex
const NOT_TEXT = /\0{2,}|[\x01-\x07\x0e-\x19\x1c-\x1f\x7f\p{Cs}\p{Co}\p{Cn}\ufffd]/gu;
const ASCII_TEXT = /[\t\n\r -~]/g;
const MOST_NOT_TEXT = 0.05;
/** Most pairs of bytes are some character in UTF-16, so without a byte-order mark it takes ASCII to show that it is. */
const LEAST_ASCII_WITHOUT_MARK = 0.05;

/** False for what git compares as it is. UTF-16 with no ASCII in it may have no zero byte, and only its mark tells. */
export function needsDecoding(sample: Uint8Array): boolean {
  const [first, second] = sample;
  return sample.includes(0) || (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
}

/** The encoding in which the start of a file reads best as text. Undefined for binary data. */
export function encodingOf(bytes: Uint8Array): Encoding | undefined {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const mayBeWide = needsDecoding(sample);
  const encodings: Encoding[] = mayBeWide ? ["UTF-8", ...WIDE_ENCODINGS] : ["UTF-8"];
  const readings = encodings.flatMap((encoding) => {
    let text = decode(sample, encoding);
    // With no zero byte, what is not UTF-8 may well be text in an older encoding, which can consist of little else.
    if (!mayBeWide) text = text.replaceAll("\ufffd", "?");
    const ascii = shareOf(ASCII_TEXT, text);
    const isWide = encoding !== "UTF-8";
    if (isWide && !text.startsWith("\ufeff") && ascii < LEAST_ASCII_WITHOUT_MARK) return [];
    return shareOf(NOT_TEXT, text) > MOST_NOT_TEXT ? [] : [{ encoding, ascii }];
  });
  return readings.sort((a, b) => b.ascii - a.ascii)[0]?.encoding;
}

function shareOf(pattern: RegExp, text: string): number {
  return text === "" ? 0 : 1 - text.replace(pattern, "").length / text.length;
}

function decode(bytes: Uint8Array, encoding: Encoding): string {
  if (encoding !== "UTF-32LE" && encoding !== "UTF-32BE") {
    return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  }
  // TextDecoder has no UTF-32.
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let text = "";
  for (let at = 0; at < bytes.length; at += 4) {
    const point = at + 4 <= bytes.length ? view.getUint32(at, encoding === "UTF-32LE") : Infinity;
    text += point <= 0x10ffff ? String.fromCodePoint(point) : "\ufffd";
  }
  return text;
}

/** The same lines as UTF-8 that git will compare. */
export function toComparableText(bytes: Uint8Array, encoding: Encoding): Uint8Array {
  const text = encoding === "UTF-8" ? decodeNames(bytes) : decode(bytes, encoding).replace(/^\ufeff/, "");
  return new TextEncoder().encode(spellOutStrayBytes(text));
}

/** Writes zero bytes, and the bytes that `decodeNames` could not decode, as git's pager does: `caf<E9>`. */
export function spellOutStrayBytes(text: string): string {
  return text.replace(/[\0\udc80-\udcff]/gu, (stray) => {
    return `<${(stray.charCodeAt(0) & 0xff).toString(16).toUpperCase().padStart(2, "0")}>`;
  });
}
