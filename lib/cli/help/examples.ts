// The examples in each command's help, and the usage lines that cannot be worked out from its definition.

/** What follows the command's name, where something is required or it has several forms. */
export const USAGES: Readonly<Record<string, readonly string[]>> = {
  "accept dispose": ["ID DISPOSITION --reason WHY"],
  "accept amend": ["--reason WHY", "--approve [PROPOSAL]", "--reject [PROPOSAL]"],
  "accept extend": ["--reason WHY"],
  "rules add": ["TEXT [--pattern RE] [--paths GLOB]"],
  "rules dismiss": ["ID"],
  "rules adopt": ["ID"],
  "rules retire": ["ID"],
  findings: ["[ID...]", "dismiss ID... --reason WHY", "reopen ID..."],
  submit: ["--packet ID --file FILE", "--fix TEXT", "--risk TEXT"],
  record: ["--base REV --agent REV"],
  config: ["", "get KEY", "set KEY VALUE", "unset KEY"],
  "validate-schema": ["--schema SCHEMA --file FILE", "--schema SCHEMA --print"],
  completion: ["SHELL"],
  hook: ["SOURCE"],
  "pre-push": ["REMOTE"],
};

export const EXAMPLES: Readonly<Record<string, readonly (readonly [line: string, purpose: string])[]>> = {
  review: [
    ["rereview review", "Review this branch's commits and your uncommitted edits"],
    ["rereview review --fix", "Have the agent fix what is found, until it is clean"],
    ["rereview review --skip e2e", "Leave a slow gate out for now"],
    ["rereview review --staged", "Review what a commit would take"],
    ["rereview review origin/discounts --no-gates", "Read someone's branch, and run none of its code"],
  ],
  status: [
    ["rereview status", "See what has passed, what is open and what comes next"],
    ["rereview status --rev discounts", "The same for a branch that is not checked out"],
  ],
  findings: [
    ["rereview findings", "List what is open"],
    ["rereview findings F-004", "Show one whole"],
    ['rereview findings dismiss F-004 --reason "The caller checks it"', "Set a wrong finding aside"],
  ],
  gate: [
    ["rereview gate", "Run the gates that the change calls for"],
    ["rereview gate lint --no-cache", "Run one gate, even if it has passed"],
    ["rereview gate --ci-mode --format github", "Annotate a pull request from GitHub Actions"],
  ],
  diff: [
    ["rereview diff", "Read the whole change"],
    ["rereview diff --since-last-pass", "Read only what changed since the last snapshot"],
  ],
  "accept init": [
    ["rereview accept init --charter charter.md", "Freeze the charter that you have written"],
    ["rereview accept init", "Get a charter.md to fill in"],
  ],
  "accept review": [
    ["rereview accept review", "Get a verdict on the work as it stands"],
    ["rereview accept review --fix", "Have confirmed findings fixed between rounds"],
  ],
  "accept resume": [["rereview accept resume", "Go on from where the last run stopped"]],
  "accept status": [["rereview accept status", "See which criteria are met"]],
  "accept dispose": [
    ['rereview accept dispose F-004 rejected --reason "The caller checks it"', "Overrule a confirmed finding"],
  ],
  "accept amend": [
    ['rereview accept amend --reason "Refunds are out of scope"', "Propose the charter as you have edited it"],
    ["rereview accept amend --approve", "Make that proposal the next revision"],
  ],
  "accept extend": [['rereview accept extend --rounds 2 --reason "The API changed"', "Allow two more rounds"]],
  "accept publish": [["rereview accept publish", "Store the latest verdict as a git note"]],
  publish: [
    ["rereview publish", "Push the evidence for this branch, before you push the branch"],
    ["rereview publish --no-push", "Only write the note"],
  ],
  verify: [
    ["rereview verify HEAD --base origin/main --require reviewed", "Check that all of a branch was reviewed, as in CI"],
    ["rereview verify", "Check that a PASS covers the worktree"],
    ["rereview verify --staged", "The same for what a commit would take, as in a pre-commit hook"],
  ],
  report: [
    ["rereview report", "See what was corrected since the previous report"],
    ["rereview report --since 30d --out report.html", "Save a page about the last 30 days"],
  ],
  "rules suggest": [
    ["rereview rules suggest", "Get a proposal for each problem that recurs"],
    ["rereview rules suggest --no-ai --min-count 3", "Only for what occurred three times, and with no model call"],
  ],
  "rules adopt": [["rereview rules adopt R-4e1a7 --dry-run", "See the edit that a proposal would make"]],
  "rules add": [
    ['rereview rules add "Keep money in whole cents"', "Tell every agent, and every reviewer"],
    ["rereview rules add 'No print calls' --pattern 'print\\(' --paths 'src/**'", "Stop any added line that matches"],
  ],
  "rules dismiss": [["rereview rules dismiss R-4e1a7", "Keep a proposal out of suggestions and reports"]],
  "rules list": [["rereview rules list", "See whether the adopted rules work"]],
  "rules retire": [["rereview rules retire R-4e1a7", "Take a rule out of the config"]],
  sync: [
    ["rereview sync", "Fetch teammates' records, for reports and rules"],
    ["rereview sync --share --dry-run", "Show exactly what sharing would push"],
    ["rereview sync --share", "Also push your own, now and at every later sync"],
  ],
  import: [
    ["rereview import --dry-run", "See what the agents' transcripts of the last 30 days hold"],
    ["rereview import --since 90d", "Make records of the commits of the last 90 days"],
  ],
  mark: [["rereview mark", "Count your edits from here on as corrections of the agent's work"]],
  init: [
    ["rereview init", "Write rereview.jsonc for this project's tools"],
    ["rereview init --try", "Also run the gates once, to see that they work"],
    ["rereview init --skills", "Also teach your agent the loop"],
  ],
  setup: [
    ["rereview setup", "Add the hooks to each agent that is installed"],
    ["rereview setup --agent codex --remove", "Take them out of one"],
  ],
  enable: [
    ["rereview enable", "Track this repository"],
    ["rereview enable --guard", "Also hold the agent at its stop until its work is checked"],
    ["rereview enable --guard=gates", "Hold it for gates alone, and ask for no review"],
  ],
  disable: [["rereview disable", "Stop tracking this repository"]],
  doctor: [["rereview doctor", "Find out why a gate or a hook does not work"], [
    "rereview doctor --try",
    "Also run each gate's command",
  ]],
  config: [
    ["rereview config", "List every setting, and where it comes from"],
    ["rereview config set agent claude", "Have Claude Code review and fix"],
  ],
  uninstall: [
    ["rereview uninstall --dry-run", "See what would be removed"],
    ["rereview uninstall --purge", "Remove it, and all stored state too"],
  ],
  completion: [["rereview completion bash", "Print the script for bash"]],
  license: [["rereview license", "Read the terms on which you may copy it"]],
  packet: [
    ["rereview packet", "Get the next question, with the schema of its reply"],
    ["rereview packet --accept", "The same for an acceptance"],
  ],
  submit: [
    ["rereview submit --packet b305b88eb8cc-5d41402a --file ../reply.json", "Answer a packet"],
    ['rereview submit --risk "Not run on Windows"', "Note what the review could not check"],
  ],
  snapshot: [
    ["rereview snapshot", "Take the next snapshot"],
    ["rereview snapshot --restart --base develop", "Start a new loop, measured from another branch"],
  ],
  inspect: [["rereview inspect --format json", "Summarise the latest snapshot for a script"]],
  record: [["rereview record --base HEAD~2 --agent HEAD~1", "Record an agent's commit, and your correction after it"]],
  settle: [["rereview settle", "Catch up after commits that were made with the hook off"]],
  analyze: [["rereview analyze", "Analyse every record that is pending"]],
  sweep: [["rereview sweep", "Catch up in every tracked worktree"]],
  hook: [["rereview hook commit", "What the post-commit hook runs"]],
  "pre-push": [["rereview pre-push origin", "What the pre-push hook runs"]],
  "list-adapters": [["rereview list-adapters", "See the names that init --adapter takes"]],
  "validate-config": [["rereview validate-config", "Check rereview.jsonc after an edit"]],
  "validate-schema": [
    ["rereview validate-schema --schema gate-config --file rereview.jsonc", "Check a file"],
    ["rereview validate-schema --schema verdict --print", "Print the JSON Schema of a verdict"],
  ],
};
