#!/bin/sh
# The main job through one executable, with only git beside it: the loop, acceptance, setup and a tracked commit.
# Usage: scripts/smoke.sh PATH-OF-REREVIEW
set -eu
program=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Under Git for Windows, the program needs a native path.
native=$(cd "$scratch" && { pwd -W 2>/dev/null || pwd -P; })
unset CLAUDE_PROJECT_DIR CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME XDG_CONFIG_HOME XDG_DATA_HOME
unset GITHUB_BASE_REF REREVIEW_AGENT
export HOME="$native" USERPROFILE="$native" REREVIEW_HOME="$native/state" REREVIEW_NO_AI=true GIT_CONFIG_NOSYSTEM=1

exits() {
  wanted=$1
  shift
  got=0
  "$program" "$@" >"$scratch/output" 2>&1 || got=$?
  [ "$got" = "$wanted" ] && return
  cat "$scratch/output"
  echo "rereview $* exited with $got, not $wanted"
  exit 1
}

printed() { grep -q "$1" "$scratch/output" || { cat "$scratch/output" "$scratch/state/logs/"*; echo "Missing: $1"; exit 1; }; }

# Runs the command that setup wrote, as an agent would.
event() {
  hook=$(sed -n 's/^ *"command": "\(.*\)",$/\1/p' "$scratch/.claude/settings.json" | sed 's/\\\(["\\]\)/\1/g' | head -1)
  printf '{"session_id": "s", "hook_event_name": "%s", "prompt": "%s"}' "$1" "${2:-}" | sh -c "$hook"
}

git config --global user.name Test
git config --global user.email test@example.com
git init -q -b main "$scratch/repo"
cd "$scratch/repo"
git commit -q --allow-empty -m Start
exits 0 setup --agent claude
exits 0 enable
exits 0 doctor

event UserPromptSubmit Write
printf 'one \ntwo\n' >a.txt
event Stop
exits 1 review
printed 'Trailing whitespace'
event UserPromptSubmit Tidy
printf 'one\ntwo\n' >a.txt
event Stop
exits 0 review

printf 'Acceptance criteria:\n- It is tidy (gate: whitespace)\n' >../charter.md
exits 0 accept init --charter ../charter.md
exits 0 accept review
git add a.txt
git commit -qm Work
exits 0 verify HEAD
exits 0 status
printed '2 lines written, 0 corrected'
exits 0 report --out ../report.html
grep -q Tidy ../report.html
exits 0 uninstall
echo "The main job works through $(basename "$program")"
