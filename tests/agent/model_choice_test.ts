import assert from "node:assert/strict";
import { modelFor } from "../../lib/agent/model_choice.ts";

Deno.test("each agent gets its own model, and the shared one only if it was meant for it", () => {
  const both = { agent: "claude", reviewer_agent: "codex" };
  // The settings, --agent, and the model that Codex is asked for.
  const cases = [
    [{ agent: "codex", model: "claude-behind-a-proxy" }, undefined, "claude-behind-a-proxy"],
    [{ model: "anything" }, "codex", "anything"],
    [{ agent: "claude", model: "opus" }, "codex", undefined],
    [{ agent: "claude", model: "anything" }, "codex", "anything"],
    [{ ...both, model: "opus" }, undefined, undefined],
    [{ ...both, model: "anything" }, undefined, undefined],
    [{ ...both, model: "gpt-5.5" }, undefined, "gpt-5.5"],
    [{ ...both, model: "gpt-5.5", codex_model: "own" }, undefined, "own"],
    [{ ...both, model: "gpt-5.5", codex_model: "" }, undefined, undefined],
  ];
  for (const [settings, named, model] of cases) {
    assert.equal(modelFor("codex", "reviewer", { settings, named }), model, JSON.stringify(settings));
  }
  const forAnalyst = (model) => modelFor("claude", "analyst", { settings: { ...both, model } });
  assert.deepEqual(["gpt-5.5", "anything", ""].map(forAnalyst), ["sonnet", "anything", undefined]);
});
