// Written by "rereview setup". OpenCode has no command hooks, so this plugin runs those in rereview-hooks.json, with
// the payloads that other agents send. It never throws, since that would fail the user's prompt.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import process from "node:process";

// This file's own path is no guide, since its folder may be a link into the user's dotfiles.
const HOOKS_FILE = `${process.env.XDG_CONFIG_HOME || `${homedir()}/.config`}/opencode/rereview-hooks.json`;

/** Resolves to the JSON that the hook printed, if it printed any. */
async function runHook(event, payload) {
  const { command, timeout } = JSON.parse(readFileSync(HOOKS_FILE, "utf8")).hooks[event].at(-1).hooks[0];
  const options = { shell: true, cwd: payload.cwd, timeout: timeout * 1000, windowsHide: true };
  const child = spawn(command, { ...options, stdio: ["pipe", "pipe", "ignore"] });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => output += text);
  child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...payload }));
  await new Promise((resolve) => {
    child.on("error", resolve).on("close", resolve);
    // After a timeout, the shell's children may still hold the pipe open.
    child.on("exit", (_code, signal) => signal && resolve());
  });
  return output.trim() ? JSON.parse(output) : undefined;
}

// All of the plugin's instances share these. A prompt that it sends while `opencode run` is ending starts a new one.
const sessions = new Map();
const endings = new Set();

/** A session's hooks run one at a time, in the order of their events. */
function send(event, session, fields) {
  const { id, directory, model, turn } = session;
  const payload = { session_id: id, cwd: directory, model: model?.modelID, turn_id: turn?.id, ...fields };
  session.lastHook = session.lastHook.then(() => runHook(event, payload)).catch(() => undefined);
  return session.lastHook;
}

export const Rereview = ({ client, directory }) => {
  async function notePrompt({ message, parts }) {
    const id = message.sessionID;
    // A subagent works within its parent's turn.
    if (!sessions.has(id) && (await client.session.get({ path: { id } })).data?.parentID) return;
    const session = sessions.get(id) ?? { id, directory, lastHook: Promise.resolve() };
    sessions.set(id, Object.assign(session, { model: message.model, agent: message.agent }));
    const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map(({ text }) => text).join("\n");
    session.turn ??= { id: message.id, wasHeld: prompt === session.heldWith };
    await send("UserPromptSubmit", session, { prompt });
  }

  async function endTurn(session) {
    const { wasHeld, isAnswered } = session.turn;
    const sent = send(isAnswered ? "Stop" : "Interrupt", session, { stop_hook_active: wasHeld });
    session.turn = undefined;
    const reply = await sent;
    if (reply?.systemMessage) {
      await client.tui.showToast({ body: { message: reply.systemMessage, variant: "warning" } });
    }
    if (reply?.decision !== "block") return;
    session.heldWith = reply.reason;
    const { id, agent, model } = session;
    await client.session.prompt({
      path: { id },
      body: { agent, model, parts: [{ type: "text", text: reply.reason }] },
    });
  }

  return Promise.resolve({
    "chat.message": (_input, output) => notePrompt(output).catch(() => {}),

    event({ event: { type, properties } }) {
      const session = sessions.get(properties?.sessionID ?? properties?.info?.sessionID);
      if (!session?.turn) return;
      if (type === "message.updated" && properties.info.role === "assistant") {
        const { finish, error } = properties.info;
        session.turn.isAnswered = Boolean(finish) && finish !== "tool-calls" && !error;
      }
      if (type !== "session.idle") return;
      const ending = endTurn(session).catch(() => {}).finally(() => endings.delete(ending));
      endings.add(ending);
    },

    // `opencode run` waits for this alone, and not for what an event has started.
    async dispose() {
      while (endings.size > 0) await Promise.all(endings);
      for (const session of sessions.values()) {
        if (session.directory !== directory) continue;
        sessions.delete(session.id);
        await send("SessionEnd", session);
      }
    },
  });
};
