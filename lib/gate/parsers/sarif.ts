// Reads SARIF 2.1.0. A result may leave its level, message and file to other parts of the log, so those are looked up.

import * as v from "valibot";
import { jsonIn, reportStream } from "./notices.ts";
import { type Parsed, parseJson, type Parser, Position, type Reported, Text, withSeverity } from "./parser.ts";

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

type Component = v.InferOutput<typeof Component>;
type Rule = Component["rules"][number];

/** What a run says about the rule that a result names. */
interface RuleFacts {
  component: Component | undefined;
  rule: Rule | undefined;
  /** The level of a result that states none. */
  level: string;
}

const KINDS_OF_NO_PROBLEM = ["pass", "open", "informational", "notApplicable", "review"];

export const sarif: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const { runs } = parseJson(jsonIn(reportStream(output)), v.object({ runs: v.nullable(v.array(Run)) }));
    if (!runs?.length) return { found: [], broken: "its log holds no run" };
    const parsed = runs.map(readRun);
    return { found: parsed.flatMap(({ found }) => found), broken: parsed.find(({ broken }) => broken)?.broken };
  },
};

function readRun(run: Run): Parsed {
  const factsOf = cachedRuleLookup(run);
  const found = (run.results ?? []).filter(isOpenProblem).map((result) => readResult(result, run, factsOf(result)));
  let broken = run.results ? undefined : "its log holds no list of results";
  for (const invocation of run.invocations) {
    const { toolExecutionNotifications: execution, toolConfigurationNotifications: configuration } = invocation;
    let firstError: string | undefined;
    // ESLint reports whatever has no rule here, syntax errors too.
    for (const { level, locations, message } of [...execution, ...configuration]) {
      if (level === "note" || level === "none") continue;
      const text = render(message);
      const fatal = level === "error";
      found.push(withSeverity(level ?? "warning", { ...locate(locations, run), message: text, fatal }));
      if (fatal) firstError ??= text;
    }
    if (invocation.executionSuccessful === false || execution.some(({ level }) => level === "error")) {
      broken = firstError ? `its log says that the run failed: ${firstError}` : "its log says that the run failed";
    }
  }
  return { found, broken };
}

function isOpenProblem({ kind, baselineState, suppressions }: Result): boolean {
  const suppressed = suppressions.some(({ status }) => (status ?? "accepted") === "accepted");
  return !KINDS_OF_NO_PROBLEM.includes(kind ?? "fail") && baselineState !== "absent" && !suppressed;
}

/** Thousands of results share a few rules, and finding one searches every rule and every override. */
function cachedRuleLookup(run: Run): (result: Result) => RuleFacts {
  const known = new Map<string, RuleFacts>();
  return (result) => {
    const key = JSON.stringify([result.ruleId, result.ruleIndex, result.rule]);
    const facts = known.get(key) ?? lookUpRule(result, run);
    known.set(key, facts);
    return facts;
  };
}

function lookUpRule(result: Result, run: Run): RuleFacts {
  const component = run.tool?.extensions[result.rule?.toolComponent?.index ?? -1] ?? run.tool?.driver;
  const rules = component?.rules ?? [];
  const named = result.ruleId ?? result.rule?.id;
  let rule = rules[result.ruleIndex ?? result.rule?.index ?? -1];
  rule ??= rules.find(({ id }) => id === named);
  // A result may name a part of a rule, as in "CA1000/sub".
  rule ??= rules.find(({ id }) => named?.startsWith(`${id}/`));
  const overrides = run.invocations.flatMap((invocation) => invocation.ruleConfigurationOverrides);
  const override = overrides.find(({ descriptor }) => {
    if (descriptor.id) return descriptor.id === (rule?.id ?? named);
    return rule !== undefined && rules[descriptor.index ?? -1] === rule;
  });
  return { component, rule, level: override?.configuration?.level ?? rule?.defaultConfiguration?.level ?? "warning" };
}

function readResult(result: Result, run: Run, { component, rule, level }: RuleFacts): Reported {
  const messageId = result.message?.id ?? "";
  const template = rule?.messageStrings?.[messageId]?.text ?? component?.globalMessageStrings?.[messageId]?.text;
  const reported = {
    ...locate(result.locations, run),
    rule: result.ruleId ?? result.rule?.id ?? rule?.id,
    message: render(result.message, template),
  };
  if ((result.kind ?? "fail") === "fail") return withSeverity(result.level ?? level, reported);
  return {
    ...reported,
    severity: "error",
    message: `Unknown kind ${JSON.stringify(result.kind)}: ${reported.message}`,
  };
}

function render(message: Result["message"], template?: string | null): string {
  const text = message?.text ?? template ?? message?.markdown ?? message?.id ?? "";
  if (!message?.arguments.length && !template) return text;
  return text.replace(/\{\{|\}\}|\{(\d+)\}/g, (matched, index) => {
    // A doubled brace stands for one.
    if (!index) return matched.charAt(0);
    return String(message?.arguments[index] ?? matched);
  });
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
