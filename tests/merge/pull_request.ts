// A repository with a remote and a branch of work, and clones of it that have nothing but git's data.

import { honestAgent } from "../support/in_process_agent.ts";
import { numbered } from "../support/sandbox.ts";

export const REF = "refs/notes/rereview";
export const TESTS = { id: "tests", argv: ["sh", "-c", "! grep -rq broken src"] };
export const OVERRIDE = ".review-fix-loop.local.json";

export const configWith = (more = {}) => ({ "rereview.jsonc": { version: 1, gates: [TESTS], ...more } });
export const appended = (text) => `${numbered(10)}${text}\n`;

/** `repo` is on the branch `work`. `ci` pushes that, and verifies it in another clone. */
export function pullRequest(box, config = {}, files = {}) {
  const agent = honestAgent(box);
  const sources = { "src/a.js": numbered(10), "src/b.js": numbered(10) };
  const repo = box.repo({ ...sources, ".gitignore": `${OVERRIDE}\n`, ...configWith(config), ...files });
  repo.write({ "../charter.md": "# Work\n\n## Acceptance criteria\n\n- It works (gate: tests)\n" });
  repo.sh(
    "git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q; git switch -qc work",
  );
  const clone = (name) =>
    box.clone(box.at("origin.git"), name).with({ env: { REREVIEW_HOME: `${box.folder}/${name}-home` } });
  const runner = clone("ci");
  return {
    repo,
    agent,
    clone,
    runner,
    ci(code, ...flags) {
      repo.git("push", "-qf", "origin", "work");
      runner.git("fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/notes/*:refs/notes/*");
      return runner.json(code, "verify", "origin/work", "--base", "origin/main", ...flags);
    },
    /** Commits the files, reviews the branch, and publishes that. */
    async propose(code, files, folder = repo) {
      folder.commit(files);
      await folder.expect(code, "review");
      return await folder.json(0, "publish");
    },
    moveMain(files) {
      repo.git("switch", "-q", "main");
      repo.commit(files);
      repo.sh("git push -q origin main; git switch -q work");
    },
    async accept(code, ...flags) {
      await repo.expect(0, "accept", "init", "--charter", "../charter.md", ...flags);
      await repo.expect(code, "accept", "review");
      await repo.expect(0, "publish");
    },
  };
}

/** Rewrites every note in the remote, as someone who can push might. */
export function rewriteNotes(box, rewrite) {
  const origin = box.at("origin.git");
  for (const [blob, name] of origin.git("notes", "--ref", REF, "list").split("\n").map((row) => row.split(" "))) {
    origin.write({ "../note": rewrite(`${origin.git("cat-file", "blob", blob)}\n`) });
    origin.git("notes", "--ref", REF, "add", "-f", "-C", origin.git("hash-object", "-w", "../note"), name);
  }
}
