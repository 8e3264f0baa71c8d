// Git's file names are bytes. One that is not UTF-8 keeps each stray byte as a lone surrogate (U+DC80 to U+DCFF), as
// Python does, so that it survives JSON and goes back to git unchanged.

import { concatBytes } from "../process/captured_stream.ts";

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

function decodeStrictly(bytes: Uint8Array): string | undefined {
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return undefined;
  }
}

export function decodeNames(bytes: Uint8Array): string {
  const whole = decodeStrictly(bytes);
  if (whole !== undefined) return whole;
  const parts: string[] = [];
  let asciiStart = 0;
  for (let at = 0; at < bytes.length;) {
    const lead = bytes[at] ?? 0;
    if (lead < 0x80) {
      at++;
      continue;
    }
    parts.push(strictDecoder.decode(bytes.subarray(asciiStart, at)));
    const width = sequenceWidth(lead);
    const character = decodeStrictly(bytes.subarray(at, at + width));
    if (character === undefined) {
      parts.push(String.fromCharCode(0xdc00 + lead));
      at += 1;
    } else {
      parts.push(character);
      at += width;
    }
    asciiStart = at;
  }
  return parts.join("") + strictDecoder.decode(bytes.subarray(asciiStart));
}

/** How many bytes a UTF-8 character has, by its first. */
function sequenceWidth(lead: number): number {
  if (lead >= 0xf0) return 4;
  return lead >= 0xe0 ? 3 : 2;
}

export function encodeNames(text: string): Uint8Array {
  if (isUtf8Name(text)) return encoder.encode(text);
  // The capture group keeps each stray byte in the list, at an odd index.
  const parts = text.split(/([\udc80-\udcff])/u);
  return concatBytes(
    parts.map((part, index) => index % 2 ? Uint8Array.of(part.charCodeAt(0) - 0xdc00) : encoder.encode(part)),
  );
}

/** Deno can open, or pass to a program, only names for which this holds. */
export function isUtf8Name(name: string): boolean {
  return name.isWellFormed();
}

export function splitFields(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export function joinFields(fields: readonly string[]): string {
  return fields.map((field) => `${field}\0`).join("");
}
