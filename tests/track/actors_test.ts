import assert from "node:assert/strict";
import { currentEditor } from "../../lib/track/chain/actors.ts";

const untouched = { edits: [] };
const dirtyBefore = { edits: [{ actor: "before" }] };
const firstVersion = { edits: [{ actor: "agent" }] };
const carried = { ...firstVersion, carried: 5 };
const turn = (actor, more) => ({ turn: { actor, step: 7, ...more } });

// A row has the chain, the file that was edited, and who edited it.
const ROWS = [
  ["before any agent work", { tracks: [dirtyBefore] }, dirtyBefore, "before"],
  ["between turns, in any file", { tracks: [firstVersion] }, untouched, "hand_edit"],
  ["in the first turn", { sessions: [turn("agent")] }, untouched, "agent"],
  ["in a later turn", { tracks: [firstVersion], sessions: [turn("directed")] }, firstVersion, "directed"],
  ["in an interrupted turn", { sessions: [turn("agent", { state: "interrupted" })] }, untouched, "agent"],
  ["beside an idle session", { sessions: [turn("agent"), { turn: null }] }, untouched, "agent"],
  ["in two turns of one kind", { sessions: [turn("agent"), turn("agent")] }, untouched, "agent"],
  ["in two turns of different kinds", { sessions: [turn("agent"), turn("directed")] }, untouched, "unknown"],
  ["in a turn that may be dead", { sessions: [turn("agent", { state: "overtaken" })] }, untouched, "unknown"],
  ["while a background task runs", { sessions: [{ turn: null, background: true }] }, untouched, "unknown"],
  ["during a fix, whatever turn is open", { fixing: true, sessions: [turn("agent")] }, untouched, "auto_fix"],
  ["by hand, in a carried file", { tracks: [carried] }, carried, "hand_edit"],
  ["by hand, beside a carried file", { tracks: [carried] }, untouched, "before"],
  ["in a new turn, in a carried file", { tracks: [carried], sessions: [turn("agent")] }, carried, "directed"],
  ["in a new turn, beside a carried file", { tracks: [carried], sessions: [turn("agent")] }, untouched, "agent"],
  ["in the turn that made the partial commit", { sessions: [turn("agent", { step: 4 })] }, carried, "agent"],
  ["in a carried file with no agent work", { sessions: [turn("agent")] }, { ...dirtyBefore, carried: 5 }, "agent"],
];

Deno.test("an edit's actor follows from the turns that are open", () => {
  for (const [name, chain, file, expected] of ROWS) {
    assert.equal(currentEditor({ tracks: [], sessions: [], ...chain })(file), expected, name);
  }
});
