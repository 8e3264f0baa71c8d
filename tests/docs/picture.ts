// Draws a terminal session as an SVG, in the colours that the program printed.

const COLUMNS = 104;
const [CHARACTER_WIDTH, LINE_HEIGHT, MARGIN] = [7.83, 18, 18];

/** By the number in the terminal's escape sequence. */
const STYLES = {
  1: 'font-weight="bold" fill="#ffffff"',
  2: 'fill="#959dab"',
  31: 'fill="#ff8a80"',
  32: 'fill="#7ee08a"',
  33: 'fill="#f0cf65"',
  36: 'fill="#6fd3e6"',
};

export function terminalPicture(session) {
  const rows = session.trimEnd().split("\n").flatMap(wrap);
  const [width, height] = [Math.ceil(COLUMNS * CHARACTER_WIDTH), rows.length * LINE_HEIGHT].map((n) => n + 2 * MARGIN);
  const lines = rows.map((row, at) =>
    `<text x="${MARGIN}" y="${MARGIN + 13 + at * LINE_HEIGHT}" xml:space="preserve">${spans(row)}</text>\n`
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<rect width="100%" height="100%" rx="8" fill="#1b1f27"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13" fill="#d5dae3">
${lines.join("")}</g>
</svg>
`;
}

/** The line's rows, each a list of characters with their style. A long line breaks at a space. */
function wrap(line) {
  const parts = `0m${line}`.split("\x1b[").map((part) => /^(\d+)m(.*)$/.exec(part));
  let rest = parts.flatMap(([, style, text]) => [...text].map((character) => ({ style, character })));
  const rows = [];
  while (rest.length > COLUMNS) {
    const end = rest.slice(0, COLUMNS).findLastIndex(({ character }) => character === " ") + 1 || COLUMNS;
    rows.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...rows, rest];
}

function spans(row) {
  const runs = [];
  for (const { style, character } of row) {
    if (runs.at(-1)?.style !== style) runs.push({ style, text: "" });
    runs.at(-1).text += { "&": "&amp;", "<": "&lt;", ">": "&gt;" }[character] ?? character;
  }
  return runs.map(({ style, text }) => STYLES[style] ? `<tspan ${STYLES[style]}>${text}</tspan>` : text).join("");
}
