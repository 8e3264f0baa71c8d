// Recognises the "DO NOT EDIT" header that generators put on their output.

/** Enough for a licence above the header. */
export const HEADER_BYTES = 4096;

/** The comments before a file's first code. The text has one character for each byte, so a byte-order mark is three. */
const OPENING_COMMENTS =
  /^(?:\xEF\xBB\xBF|\s|(?:\/\/|#(?!define\b)|--|;|%|<\?)[^\n]*|\/\*[^]*?(?:\*\/|$)|<!--[^]*?(?:-->|$)|"""[^]*?(?:"""|$))*/;

const DO_NOT_EDIT = /do not edit\b([^\n]*)/gi;

/**
 * People also write "DO NOT EDIT below this line", "DO NOT EDIT without asking" and "Do not edit the output", in files
 * that are their own.
 */
const ABOUT_A_PART = /\b(above|below|between|following|lines?|sections?|blocks?)\b/i;
const ABOUT_THE_FILE = /^\W*((this file|manually|directly|by hand)\W*)*$/i;
const STARTS_WITH_THE_FILE = /^\s*($|[^\w\s`'"]|(this|it|the (file|class|code)|manually|directly|by hand|unless)\b)/i;

const CLAUSE_END = /[\n.,;:!()]| -+ /;
/** A generator's own comments speak of generating too, but not of this file as generated. */
const IS_GENERATED =
  /^\W*((this|the|an?|it|is|was|has|been|file|code|class|module|source|auto|automatically|machine)[ -]?){0,8}@?generated\b/i;

/** A template holds the header of what is made from it. */
const TEMPLATE =
  /(^|\/)_?templates?\/|\.(te?mpl|(go)?tm?pl|template|j2|jinja2?|hbs|handlebars|mustache|ejs|erb|eex|liquid|njk|mako|twig|ftl|vm|tt|in)(\.\w+)?$/i;

export function isTemplate(path: string): boolean {
  return TEMPLATE.test(path);
}

export function hasGeneratedHeader(start: string): boolean {
  const comments = OPENING_COMMENTS.exec(start)?.[0] ?? "";
  const saysGenerated = comments.split(CLAUSE_END).some((clause) => IS_GENERATED.test(clause));
  return [...comments.matchAll(DO_NOT_EDIT)].some(([words, rest = ""]) => {
    if (saysGenerated) return STARTS_WITH_THE_FILE.test(rest) && !ABOUT_A_PART.test(rest);
    return words.startsWith("DO NOT EDIT") && ABOUT_THE_FILE.test(rest);
  });
}
