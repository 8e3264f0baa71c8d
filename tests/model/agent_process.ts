// The agent that the bundle calls. Its argument is a folder that holds its script, and the log of its calls.

import { answerCall } from "./agents.ts";
import { filesUnder, writeFilesUnder } from "./git_repository.ts";

const [folder] = Deno.args;
const { role, packet } = await new Response(Deno.stdin.readable).json();
const script = JSON.parse(Deno.readTextFileSync(`${folder}/script.json`));
if (script.mishap === `${role} fails`) Deno.exit(1);

const files = filesUnder(".");
typeAsTheUser(`${folder}/typing-for-${role}.json`);
const turn = Deno.readTextFileSync(`${folder}/calls.jsonl`).split("\n").length + script.turn;
const answer = answerCall({ role, packet }, files, { ...script, turn });
if (role === "producer") writeFilesUnder(".", answer.files);
if (script.mishap === `${role} edits`) Deno.writeTextFileSync("src/stray.js", `stray${turn}();\n`);
const call = { role, packet, files, reply: answer.reply };
Deno.writeTextFileSync(`${folder}/calls.jsonl`, `${JSON.stringify(call)}\n`, { append: true });
console.log(JSON.stringify(answer.reply));

/** Of several calls at once, only the one that gets the order carries it out. */
function typeAsTheUser(order) {
  try {
    Deno.renameSync(order, `${order}.taken`);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    throw error;
  }
  const { root, files } = JSON.parse(Deno.readTextFileSync(`${order}.taken`));
  writeFilesUnder(root, files);
}
