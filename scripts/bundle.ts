// Writes dist/rereview.js: the whole program, assets included, in one file.

const OUTPUT = "dist/rereview.js";
/** Has V8 compile every function at once, so that Deno's code cache holds them all and later starts compile nothing. */
const COMPILE_HINT = "//# allFunctionsCalledOnLoad\n";

const draft = `dist/${crypto.randomUUID()}.js`;
const args = ["bundle", "--quiet", "--minify", "--output", draft, "main.ts"];
const { code } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
if (code !== 0) Deno.exit(code);
Deno.writeTextFileSync(draft, COMPILE_HINT + Deno.readTextFileSync(draft));
Deno.renameSync(draft, OUTPUT);
