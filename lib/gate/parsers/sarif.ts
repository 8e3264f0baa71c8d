import * as v from "valibot";
import {
  documentOf,
  type Parsed,
  parseJson,
  type Parser,
  Position,
  type Reported,
  Text,
  withSeverity,
} from "./parser.ts";

const listOf = <S extends v.GenericSchema>(item: S) => v.nullish(v.array(item), []);
const Index = v.optional(v.number());
const Configuration = v.optional(v.object({ level: Text }));
const Templates = v.optional(v.record(v.string(), v.object({ text: Text })));
const Message = v.optional(v.object({ text: Text, markdown: Text, id: Text, arguments: listOf(v.unknown()) }));
const Artifact = v.object({ uri: Text, uriBaseId: Text, index: Index });
const Reference = v.object({ id: Text, index: Index, toolComponent: v.optional(v.object({ index: Index })) });
const Locations = listOf(v.object({
  physicalLocation: v.optional(v.object({
    artifactLocation: v.optional(Artifact),
    region: v.optional(v.object({ startLine: Position, startColumn: Position })),
  })),
}));
const Component = v.object({
  globalMessageStrings: Templates,
  rules: listOf(v.object({ id: Text, defaultConfiguration: Configuration, messageStrings: Templates })),
});
const Notification = v.object({ level: Text, message: Message, locations: Locations });
const Result = v.object({
  ruleId: Text,
  ruleIndex: Index,
  rule: v.optional(Reference),
  kind: Text,
  level: Text,
  baselineState: Text,
  message: Message,
  locations: Locations,
  suppressions: listOf(v.object({ status: Text })),
});
const Run = v.object({
  tool: v.optional(v.object({ driver: v.optional(Component), extensions: listOf(Component) })),
  results: v.nullish(v.array(Result)),
  artifacts: listOf(v.object({ location: v.optional(Artifact) })),
  originalUriBaseIds: v.optional(v.record(v.string(), Artifact), {}),
  invocations: listOf(v.object({
    executionSuccessful: v.optional(v.boolean()),
    toolExecutionNotifications: listOf(Notification),
    toolConfigurationNotifications: listOf(Notification),
    ruleConfigurationOverrides: listOf(v.object({ descriptor: Reference, configuration: Configuration })),
  })),
});
type Run = v.InferOutput<typeof Run>;
type Result = v.InferOutput<typeof Result>;

export const sarif: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const { runs } = parseJson(documentOf(output), v.object({ runs: v.nullable(v.array(Run)) }));
    if (!runs?.length) return { found: [], broken: "its log holds no run" };
    const parsed = runs.map(readRun);
    return { found: parsed.flatMap(({ found }) => found), broken: parsed.find(({ broken }) => broken)?.broken };
  },
};

function readRun(run: Run): Parsed {
  const found = (run.results ?? []).filter(isLive).map((result) => readResult(result, run));
  let broken = run.results ? undefined : "its log holds no list of results";
  for (const invocation of run.invocations) {
    const { toolExecutionNotifications: execution, toolConfigurationNotifications: configuration } = invocation;
    // ESLint reports whatever has no rule here, syntax errors too.
    const notes = [...execution, ...configuration].filter(({ level }) => level !== "note" && level !== "none").map((
      note,
    ) =>
      withSeverity(note.level ?? "warning", {
        ...locate(note.locations, run),
        message: render(note.message),
        fatal: note.level === "error",
      })
    );
    found.push(...notes);
    if (invocation.executionSuccessful === false || execution.some(({ level }) => level === "error")) {
      const cause = notes.find(({ fatal }) => fatal)?.message;
      broken = `its log says that the run failed${cause ? `: ${cause}` : ""}`;
    }
  }
  return { found, broken };
}

function isLive({ kind, baselineState, suppressions }: Result): boolean {
  const suppressed = suppressions.some(({ status }) => (status ?? "accepted") === "accepted");
  return (kind ?? "fail") === "fail" && baselineState !== "absent" && !suppressed;
}

function readResult(result: Result, run: Run): Reported {
  const component = run.tool?.extensions[result.rule?.toolComponent?.index ?? -1] ?? run.tool?.driver;
  const rules = component?.rules ?? [];
  const named = result.ruleId ?? result.rule?.id;
  // A result may name a part of a rule, as in "CA1000/sub".
  const rule = rules[result.ruleIndex ?? result.rule?.index ?? -1] ?? rules.find(({ id }) => id === named) ??
    rules.find(({ id }) => named?.startsWith(`${id}/`));
  const override = run.invocations.flatMap((invocation) => invocation.ruleConfigurationOverrides)
    .find(({ descriptor }) =>
      descriptor.id ? descriptor.id === (rule?.id ?? named) : rule && rules[descriptor.index ?? -1] === rule
    );
  const level = result.level ?? override?.configuration?.level ?? rule?.defaultConfiguration?.level ?? "warning";
  const id = result.message?.id ?? "";
  const template = rule?.messageStrings?.[id]?.text ?? component?.globalMessageStrings?.[id]?.text;
  return withSeverity(level, {
    ...locate(result.locations, run),
    rule: named ?? rule?.id,
    message: render(result.message, template),
  });
}

function render(message: Result["message"], template?: string | null): string {
  const text = message?.text ?? template ?? message?.markdown ?? message?.id ?? "";
  if (!message?.arguments.length && !template) return text;
  return text.replace(
    /\{\{|\}\}|\{(\d+)\}/g,
    (all, index) => index ? String(message?.arguments[index] ?? all) : all[0]!,
  );
}

function locate([first]: Result["locations"], run: Run): Pick<Reported, "file" | "line" | "column"> {
  const { artifactLocation, region } = first?.physicalLocation ?? {};
  let artifact = artifactLocation?.uri ? artifactLocation : run.artifacts[artifactLocation?.index ?? -1]?.location;
  let uri = artifact?.uri;
  // Bases chain, and the last may have no URI. The hop limit guards against a chain that loops.
  for (let hops = 0; uri && artifact?.uriBaseId && !/^([a-z][\w+.-]*:|\/)/i.test(uri) && hops < 16; hops++) {
    artifact = run.originalUriBaseIds[artifact.uriBaseId];
    if (artifact?.uri) uri = artifact.uri.replace(/\/?$/, "/") + uri;
  }
  return { file: uri, line: region?.startLine, column: region?.startColumn };
}
