// A scripted model behind the vendors' wire formats, on loopback.
//
// A script is a function of `{ text, turn, tools }`: all the text of the request, how many tool results it holds, and
// the names of the tools on offer. It returns one step:
//   { reply }          the final answer, as structured output where the CLI asks for that
//   { say }            plain text
//   { write, content } a file, by the CLI's own edit tool
//   { edit, from, to } one whole line of a file replaced, by the CLI's own edit tool
//   { shell }          a shell command
//   { read }           a file, by the CLI's own way of reading one
//   { tool, args }     any other tool, except for Codex
//   { status, error }  an HTTP error, with `error` as the fields of its body
//   { failure }        a response that fails while it streams, for Codex
// With `inputTokens`, a step says that the conversation has grown to that size. With `finish`, it gives the reason
// why the model stopped, for Copilot and OpenCode.

const frames = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const newId = () => `id_${crypto.randomUUID().replaceAll("-", "")}`;

function anthropic(step, request) {
  const tool = step.reply
    ? ["StructuredOutput", step.reply]
    : step.tool
    ? [step.tool, step.args]
    : step.write
    ? ["Write", { file_path: step.write, content: step.content }]
    : step.edit
    ? ["Edit", { file_path: step.edit, old_string: step.from, new_string: step.to }]
    : step.read
    ? ["Read", { file_path: step.read }]
    : step.shell && ["Bash", { command: step.shell }];
  const usage = { input_tokens: step.inputTokens ?? 100, output_tokens: 20 };
  return frames([
    {
      type: "message_start",
      message: { id: newId(), type: "message", role: "assistant", model: request.model, content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: tool ? { type: "tool_use", id: newId(), name: tool[0], input: {} } : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: tool
        ? { type: "input_json_delta", partial_json: JSON.stringify(tool[1]) }
        : { type: "text_delta", text: step.say },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function openai(step) {
  if (step.failure) return frames([{ type: "response.failed", response: { id: newId(), error: step.failure } }]);
  const added = step.content?.replace(/\n$/, "").replace(/^/gm, "+");
  const cmd = step.read ? `cat '${step.read}'` : step.shell;
  const patch = step.edit
    ? `*** Update File: ${step.edit}\n@@\n-${step.from}\n${step.to.replace(/^/gm, "+")}`
    : step.write && `*** Add File: ${step.write}\n${added}`;
  const item = patch
    ? {
      type: "custom_tool_call",
      call_id: newId(),
      name: "apply_patch",
      input: `*** Begin Patch\n${patch}\n*** End Patch`,
    }
    : cmd
    ? { type: "function_call", call_id: newId(), name: "exec_command", arguments: JSON.stringify({ cmd }) }
    : {
      type: "message",
      role: "assistant",
      id: newId(),
      content: [{ type: "output_text", text: step.say ?? JSON.stringify(step.reply) }],
    };
  const { inputTokens = 100 } = step;
  const usage = { input_tokens: inputTokens, output_tokens: 20, total_tokens: inputTokens + 20 };
  const response = { id: newId(), usage };
  return frames([{ type: "response.created", response }, { type: "response.output_item.done", item }, {
    type: "response.completed",
    response,
  }]);
}

function google(step) {
  const call = step.write
    ? { name: "write_file", args: { file_path: step.write, content: step.content } }
    : step.edit
    ? {
      name: "replace",
      args: { file_path: step.edit, instruction: "Edit", old_string: step.from, new_string: step.to },
    }
    : step.read
    ? { name: "read_file", args: { file_path: step.read } }
    : step.shell && { name: "run_shell_command", args: { command: step.shell } };
  const functionCall = step.tool ? { name: step.tool, args: step.args } : call;
  const part = functionCall ? { functionCall } : { text: step.say ?? JSON.stringify(step.reply) };
  const { inputTokens = 100 } = step;
  const usageMetadata = { promptTokenCount: inputTokens, candidatesTokenCount: 20, totalTokenCount: inputTokens + 20 };
  return `data: ${
    JSON.stringify({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata })
  }\n\n`;
}

const COPILOT_TOOLS = {
  write: (step) => ["create", { path: step.write, file_text: step.content }],
  edit: (step) => ["edit", { path: step.edit, old_str: step.from, new_str: step.to }],
  read: (step) => ["view", { path: step.read }],
  shell: (step) => ["bash", { command: step.shell, description: "Run it" }],
};

const OPENCODE_TOOLS = {
  write: (step) => ["write", { filePath: step.write, content: step.content }],
  edit: (step) => ["edit", { filePath: step.edit, oldString: step.from, newString: step.to }],
  read: (step) => ["read", { filePath: step.read }],
  shell: COPILOT_TOOLS.shell,
};

const chatCompletions = (tools) => (step, { model }) => {
  const kind = Object.keys(tools).find((kind) => step[kind]);
  const [name, args] = kind ? tools[kind](step) : [step.tool, step.args];
  const call = { index: 0, id: newId(), type: "function", function: { name, arguments: JSON.stringify(args) } };
  const delta = name ? { tool_calls: [call] } : { content: step.say ?? JSON.stringify(step.reply) };
  const { inputTokens = 100, finish = name ? "tool_calls" : "stop" } = step;
  const usage = { prompt_tokens: inputTokens, completion_tokens: 20, total_tokens: inputTokens + 20 };
  const id = newId();
  const chunks = [
    { id, model, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    { id, model, choices: [{ index: 0, delta: {}, finish_reason: finish }], usage },
  ];
  return `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`;
};

const FORMATS = [
  [/^\/v1\/messages$/, anthropic],
  [/^\/v1\/responses$/, openai],
  [/:streamGenerateContent$/, google],
  [/^\/copilot\/chat\/completions$/, chatCompletions(COPILOT_TOOLS)],
  [/^\/opencode\/chat\/completions$/, chatCompletions(OPENCODE_TOOLS)],
];

const TOOL_RESULT = /"type":"(tool_result|\w+_call_output)"|"functionResponse":|"role":"tool"/g;

function stringsIn(value) {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

export function serveModel(script) {
  const api = { script, requests: [] };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (incoming) => {
    const { pathname } = new URL(incoming.url);
    if (pathname === "/oauth/token") {
      return Response.json({ error: { code: "refresh_token_expired" } }, { status: 401 });
    }
    const format = FORMATS.find(([path]) => path.test(pathname))?.[1];
    if (!format) return new Response("{}", { status: 404 });
    const body = await incoming.json();
    const conversation = body.messages ?? body.input ?? body.contents;
    const request = {
      body,
      headers: Object.fromEntries(incoming.headers),
      model: body.model ?? /models\/([^:]+):/.exec(pathname)?.[1],
      /** With the system prompt and the tools' descriptions. */
      everything: stringsIn(body).join("\n"),
      text: stringsIn(conversation).join("\n"),
      turn: JSON.stringify(conversation).match(TOOL_RESULT)?.length ?? 0,
      tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool).map(({ name }) =>
        name
      ),
    };
    api.requests.push(request);
    const step = await api.script(request);
    if (!step.status) return new Response(format(step, body), { headers: { "content-type": "text/event-stream" } });
    const error = { type: "api_error", code: step.status, message: `scripted ${step.status}`, ...step.error };
    return Response.json({ type: "error", error }, { status: step.status });
  });
  return Object.assign(api, {
    url: `http://127.0.0.1:${server.addr.port}`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  });
}
