// What the agents' definitions add up to: the hooks that users have installed, events, and typed messages.

import assert from "node:assert/strict";
import { AGENT_INSTRUCTION_FILES, AGENT_REPOSITORY_FOLDERS } from "../../lib/agent/built_in.ts";
import { parseHookEvent, typedPart } from "../../lib/agent/hook_event.ts";
import { INSTRUCTION_FILES } from "../../lib/config/agent_names.ts";
import { agentCommand } from "../../lib/install/launcher.ts";

Deno.test("a hook's command keeps its exact text, since Codex trusts a hook by its text", () => {
  const flag = "config --bool --get rereview.enabled true >/dev/null 2>&1";
  const launch = (agent) =>
    `|| grep -qsF "\\"$PWD/" /h/installed.json && sh /h/hook.sh ${agent} 2>/dev/null || cat >/dev/null`;
  assert.equal(agentCommand("/h", "claude"), `git ${flag} || git -C "$CLAUDE_PROJECT_DIR" ${flag} ${launch("claude")}`);
  assert.equal(agentCommand("/h", "codex"), `git ${flag} ${launch("codex")}`);
  assert.equal(agentCommand("/h", "gemini"), `git ${flag} ${launch("gemini")}`);
});

Deno.test("every instruction file and repository folder of an agent is listed", () => {
  assert.deepEqual(AGENT_INSTRUCTION_FILES, INSTRUCTION_FILES);
  assert.deepEqual(AGENT_REPOSITORY_FOLDERS.toSorted(), [
    ".agents",
    ".claude",
    ".codex",
    ".gemini",
    ".github/copilot",
    ".opencode",
  ]);
});

Deno.test("each agent's events and turn ids are read, even when the hook names another agent", () => {
  const cases = [
    ["claude", { hook_event_name: "StopFailure", prompt_id: "p" }, "halt", "p"],
    ["codex", { hook_event_name: "Interrupt", turn_id: "t" }, "halt", "t"],
    ["gemini", { hook_event_name: "BeforeAgent" }, "prompt", null],
    ["claude", { hook_event_name: "AfterAgent", turn_id: "t" }, "stop", "t"],
    ["other", { hook_event_name: "Stop", prompt_id: "p" }, "stop", "p"],
    ["opencode", { hook_event_name: "Interrupt", turn_id: "t" }, "halt", "t"],
    ["copilot", { hook_event_name: "Stop", parent_agent_id: "s" }, undefined, undefined],
    ["claude", { hook_event_name: "PreToolUse" }, undefined, undefined],
    ["claude", { hook_event_name: "constructor" }, undefined, undefined],
  ];
  for (const [agent, payload, kind, turnId] of cases) {
    const event = parseHookEvent(agent, JSON.stringify(payload));
    assert.deepEqual([event?.kind, event?.turnId], [kind, turnId], JSON.stringify(payload));
  }
});

Deno.test("Copilot's transcript is known from its first prompt on, and no session's id leads elsewhere", () => {
  const transcriptOf = (id) => {
    const payload = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: id });
    return parseHookEvent("copilot", payload, { COPILOT_HOME: "/c" }).transcript;
  };
  assert.deepEqual(["s-1", "../s"].map(transcriptOf), ["/c/session-state/s-1/events.jsonl", null]);
});

Deno.test("what an agent adds to a message, or sends by itself, does not count as typed", () => {
  const cases = [
    ["Use <b>bold</b>", "Use <b>bold</b>"],
    ["<system-reminder>x</system-reminder>\nFix it", "Fix it"],
    ["<hook_context>x</hook_context> Fix it\n--- Content from referenced files ---\nx", "Fix it"],
    ["<task-notification>done</task-notification>", ""],
    ["<environment_context>x</environment_context>", ""],
    ["<session_context>x</session_context>", ""],
    ["[rereview guard] A gate fails", ""],
  ];
  for (const [message, typed] of cases) assert.equal(typedPart(message), typed);
});
