// Whether `verify` slows down as a repository gathers other changes' notes.

import { createHash } from "node:crypto";
import { numbered } from "../support/sandbox.ts";
import { medians, report } from "./measure.ts";

const REF = "refs/notes/rereview";
const EVALUATION = { findings: [], criteria: [{ id: "AC-1", result: "met", evidence: "Seen" }] };

/** A fresh clone of a branch that has passed, with `total` notes. */
function cloneWithNotes(box, author, total) {
  const clone = box.clone(author, `notes${total}`).with({ env: { REREVIEW_HOME: `${box.folder}/empty-home` } });
  clone.git("fetch", "-q", "origin", `${REF}:${REF}`);
  const own = clone.git("notes", "--ref", REF, "list").split("\n").map((row) => row.split(" "))
    .map(([blob, name]) => ({ name, text: clone.git("cat-file", "blob", blob) }));
  // The others are copies of these, in the same mix of kinds, under other names and about other content.
  const others = Array.from({ length: total - own.length }, (_, index) => {
    const { name, text } = own[index % own.length];
    const another = (hash) => createHash("sha256").update(`${index} ${hash}`).digest("hex").slice(0, hash.length);
    const newName = another(name).slice(0, -8) + name.slice(-8);
    const body = text.replace(/[0-9a-f]{40,}/g, another).replace(/(?<="acceptance":")/g, `${index}-`);
    return `M 100644 inline ${newName.slice(0, 2)}/${newName.slice(2)}\ndata <<END\n${body}\nEND\n`;
  });
  const header = `commit ${REF}\ncommitter Test <test@example.com> 0 +0000\ndata 0\nfrom ${REF}^0\n`;
  clone.write({ "../notes.stream": header + others.join("") }).sh(
    "git fast-import --quiet < ../notes.stream; git gc -q",
  );
  const count = clone.git("notes", "--ref", REF, "list").split("\n").length;
  if (count !== total) throw new Error(`There are ${count} notes, and not ${total}`);
  return clone;
}

export function benchNotes(box, name) {
  box.tool(
    "content",
    `case $(cat) in '{"role":"evaluator'*) echo '${JSON.stringify(EVALUATION)}';; *) echo '{"findings": []}';; esac`,
  );
  const author = box.repo({ "a.ts": numbered(30), "b.ts": numbered(30) }, "author");
  author.git("switch", "-qc", "work");
  author.commit({ "a.ts": numbered(31), "b.ts": numbered(32) });
  author.write({ "../notes-charter.md": "# Work\n\n## Acceptance criteria\n\n- It works\n" });
  author.expect(0, "accept", "init", "--charter", "../notes-charter.md");
  author.expect(0, "accept", "review", "--agent", `${box.folder}/bin/content`);
  author.expect(0, "publish", "--no-push");

  const [few, many] = [10, 10_000].map((total) => cloneWithNotes(box, author, total));
  const compare = (label, ...flags) => {
    const argvFor = ({ root }) => [...box.argv(), "verify", "HEAD", "--repo", root, ...flags];
    const times = medians(few, { few: { argv: argvFor(few) }, many: { argv: argvFor(many) } });
    report(label, times.many, times.few, 2);
  };
  compare(name);
  compare("  with --require reviewed", "--base", "origin/main", "--require", "reviewed");
  compare("  with --require accepted", "--base", "origin/main", "--require", "accepted");
}
