// The agent that the bundle calls. Its argument is a folder that holds its script, and the log of its calls.

import { answerCall } from "./agents.ts";
import { filesUnder, writeFilesUnder } from "./git_repository.ts";

const [folder] = Deno.args;
const { role, packet } = await new Response(Deno.stdin.readable).json();
const script = JSON.parse(Deno.readTextFileSync(`${folder}/script.json`));
if (script.mishap === `${role} fails`) Deno.exit(1);

const files = filesUnder(".");
const turn = Deno.readTextFileSync(`${folder}/calls.jsonl`).split("\n").length + script.turn;
const answer = answerCall({ role, packet }, files, { ...script, turn });
if (role === "producer") writeFilesUnder(".", answer.files);
if (script.mishap === `${role} edits`) Deno.writeTextFileSync("src/stray.js", `stray${turn}();\n`);
const call = { role, packet, files, reply: answer.reply };
Deno.writeTextFileSync(`${folder}/calls.jsonl`, `${JSON.stringify(call)}\n`, { append: true });
console.log(JSON.stringify(answer.reply));
