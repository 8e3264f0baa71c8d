// Takes out of a model's summaries whatever they repeat of the prompts and the source.

const MARK = "[…]";
/** So many words in a row are a quotation. Fewer are one only if they are a whole line, or stand in quotes. */
const RUN_LENGTH = 4;
/** In scripts that use no spaces, each character counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}_])+/gu;
const IN_QUOTES = /"[^"]+"|“[^”]+”|‘[^’]+’|(?<!\w)'[^']+'(?!\w)|`[^`]+`/g;
/** A name in backticks, such as `parse()`, is what a summary is about. */
const NAME = /^`[\w$./-]+(\(\))?`$/;

export function withoutQuotations(summaries: readonly string[], privateText: string): string[] {
  const unquoted = summaries.map((summary) => summary.replace(IN_QUOTES, (span) => NAME.test(span) ? span : MARK));
  const runs = unquoted.map(runsIn);
  const wanted = new Set(runs.flat().map(({ phrase }) => phrase));
  const quoted = new Set<string>();
  for (const line of privateText.split("\n")) {
    const words = line.toLowerCase().match(WORD) ?? [];
    const length = Math.min(words.length, RUN_LENGTH);
    for (let at = 0; length > 1 && at + length <= words.length; at++) {
      const phrase = words.slice(at, at + length).join(" ");
      if (wanted.has(phrase)) quoted.add(phrase);
    }
  }
  return unquoted.map((summary, index) => {
    let result = "";
    let copiedTo = 0;
    for (const { phrase, start, end } of runs[index] ?? []) {
      if (!quoted.has(phrase)) continue;
      if (start >= copiedTo) result += summary.slice(copiedTo, start) + MARK;
      copiedTo = Math.max(copiedTo, end);
    }
    return result + summary.slice(copiedTo);
  });
}

/** Every run of two words or more, up to `RUN_LENGTH`, in the order of their starts. */
function runsIn(text: string): { phrase: string; start: number; end: number }[] {
  const words = [...text.matchAll(WORD)];
  return words.flatMap((first, at) => {
    let phrase = first[0].toLowerCase();
    return words.slice(at + 1, at + RUN_LENGTH).map((last) => {
      phrase += ` ${last[0].toLowerCase()}`;
      return { phrase, start: first.index, end: last.index + last[0].length };
    });
  });
}
