// The demo's stand-in for a model. It knows one defect and one repair, and shows the shape of a user's own command.

const FILE = "src/price.js";
const GUARD = '  if (percent < 0 || percent > 100) throw new RangeError("percent must be from 0 to 100");\n';

interface Call {
  role: string;
  packet: { previous_findings: { id: string }[]; criteria: { id: string }[] };
}

function answer({ role, packet }: Call): object {
  const source = Deno.readTextFileSync(FILE);
  const isGuarded = source.includes(GUARD);
  if (role === "evaluator") {
    const result = isGuarded ? "met" : "unmet";
    return { criteria: packet.criteria.map(({ id }) => ({ id, result, evidence: `(scripted) See ${FILE}` })) };
  }
  if (role === "producer") {
    Deno.writeTextFileSync(FILE, source.replace(/(?<=percent\) \{\n)/, GUARD));
    return { summary: "(scripted) Refused a percent outside 0 to 100" };
  }
  const finding = {
    severity: "high",
    location: { file: FILE, line: source.split("\n").findIndex((line) => line.includes("100 - percent")) + 1 },
    problem: "(scripted) A discount over 100% makes the price negative",
    reason: "discounted(200, 150) gives -100",
  };
  const earlier = packet.previous_findings.map(({ id }) => ({ id, state: isGuarded ? "fixed" : "persists" }));
  return { findings: earlier.length > 0 || isGuarded ? earlier : [finding] };
}

console.log(JSON.stringify(answer(await new Response(Deno.stdin.readable).json())));
