// Runs in the page. Records wait as text, and enter the document a few at a time, so that thousands cost nothing.
const STEP = 50;
const [list, search, more, status, waiting] = ["records", "search", "more", "status", "waiting"].map((id) =>
  document.getElementById(id)
);
const all = [
  ...[...list.children].map((record) => record.outerHTML),
  ...waiting.textContent.split(/(?<=<\/details>)/).filter(Boolean),
];
let matching = all;
let searchable;

function update() {
  more.hidden = list.children.length >= matching.length;
  status.textContent = `Showing ${list.children.length} of ${matching.length}, newest first`;
}

function showMore() {
  const shown = list.children.length;
  list.insertAdjacentHTML("beforeend", matching.slice(shown, shown + STEP).join(""));
  update();
  return list.children[shown];
}

more.addEventListener("click", () => showMore()?.querySelector("summary").focus());
search.addEventListener("input", () => {
  searchable ??= all.map((html) => html.replace(/<[^>]*>/g, " ").replaceAll("&quot;", '"').toLowerCase());
  const wanted = search.value.trim().toLowerCase().replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  matching = all.filter((_, at) => searchable[at].includes(wanted));
  list.replaceChildren();
  showMore();
});
search.hidden = false;
update();
