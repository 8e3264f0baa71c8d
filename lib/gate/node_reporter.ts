// The reporter behind `{node_reporter}`, which writes the events of `node --test` as lines of JSON. Node's own JUnit
// report leaves out a failed hook, and both it and the text report leave out a test file that exits halfway.

const SOURCE = `export default async function* (events) {
  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr" || type === "test:coverage") continue;
    const { name, nesting, file, line, todo, message, details } = data;
    const thrown = details?.error;
    const error = thrown && {
      kind: thrown.failureType,
      message: String(thrown.message),
      stack: String(thrown.cause?.stack ?? ""),
      isProcess: "exitCode" in thrown,
      signal: thrown.signal,
    };
    const isTodo = todo !== undefined && todo !== false;
    yield JSON.stringify({ type, name, nesting, file, line, isTodo, message, error }) + "\\n";
  }
}`;

/** Base64 has no character that a shell or NODE_OPTIONS would read as syntax. */
export const NODE_REPORTER_URL = `data:text/javascript;base64,${btoa(SOURCE)}`;
