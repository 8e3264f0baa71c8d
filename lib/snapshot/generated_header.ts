// Recognises the "DO NOT EDIT" header that generators put on their output.

/** Enough for a licence above the header. */
export const HEADER_BYTES = 4096;

/** The comments before a file's first code. The text has one character for each byte, so a byte-order mark is three. */
const OPENING_COMMENTS =
  /^(?:\xEF\xBB\xBF|\s|(?:\/\/|#|--|;|%|<\?)[^\n]*|\/\*[^]*?(?:\*\/|$)|<!--[^]*?(?:-->|$)|"""[^]*?(?:"""|$))*/;

const DO_NOT_EDIT = /do not edit\b([^\n]*)/gi;

/** People also write "DO NOT EDIT below this line" and "DO NOT EDIT without asking", in files that are their own. */
const ABOUT_A_PART = /\b(above|below|between|following|lines?|sections?|blocks?)\b/i;
const ABOUT_THE_FILE = /^\W*((this file|manually|directly|by hand)\W*)*$/i;

export function hasGeneratedHeader(start: string): boolean {
  const comments = OPENING_COMMENTS.exec(start)?.[0] ?? "";
  const saysGenerated = /generat(ed|or)/i.test(comments);
  return [...comments.matchAll(DO_NOT_EDIT)].some(([words, rest = ""]) => {
    if (saysGenerated) return !ABOUT_A_PART.test(rest);
    return words.startsWith("DO NOT EDIT") && ABOUT_THE_FILE.test(rest);
  });
}
