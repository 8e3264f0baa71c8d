// Rewrites the bundle in ASCII. With one other character in it, V8 keeps the whole source at two bytes a character, which
// slows every start. The bundler escapes strings itself. What it leaves is comments, and regular expressions, as
// literals or in `String.raw`, where an escape means the same as its character.

const BUNDLE = "dist/rereview.js";

const escaped = Deno.readTextFileSync(BUNDLE).replace(
  /[\x80-\uffff]/g,
  (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
);
Deno.writeTextFileSync(BUNDLE, escaped);
