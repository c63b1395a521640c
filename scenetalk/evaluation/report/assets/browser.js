const PAGE_SIZE = 10;

// The tuples of subject.py, with their parts named.
const readSpan = (span) => ({ start: span?.[0], end: span?.[1] });
const readMention = ([span, kind, role, objects, candidates]) =>
  ({ start: span?.[0], end: span?.[1], kind, role, objects, candidates });
const readUtterance = ([act, text, objects, mentions, slots, slotSpans, author]) =>
  ({ act, text, objects, mentions: mentions.map(readMention), slots, slotSpans: slotSpans.map(readSpan), author });
const readHeard = ([text, changed]) => ({ text, changed: changed.map(readSpan) });
const readJudgement = ([fault, notes, reward, ending]) => ({ fault, notes, reward, ending });
const readPlayed = ([seed, reward, farewell]) => ({ seed, reward, farewell });
const readTurn = ([view, user, assistant, heard, judgement]) => ({
  view,
  user: readUtterance(user),
  assistant: readUtterance(assistant),
  heard: heard && readHeard(heard),
  judgement: judgement && readJudgement(judgement),
});
const readDialog = ([id, domain, split, style, views, rounds, played]) =>
  ({ id, domain, split, style, views, turns: rounds.map(readTurn), played: played && readPlayed(played) });

// A batch is unpacked once.
const batches = [...document.querySelectorAll(".batch")].map((node) => {
  let rows;
  return () => (rows ??= unpack(node));
});
const [dialogCount, batchSize] = [Number(byId("cards").dataset.dialogs), Number(byId("cards").dataset.batchSize)];

// Filters go by the tuples themselves, which is much quicker than naming the parts of them all.
const anyUtterance = (test) => (row, value) => row[5].some((round) => test(round[1], value) || test(round[2], value));
const textsOf = ([, user, assistant, heard, judgement]) => [user[1], assistant[1], heard?.[0], judgement?.[0]];
const hasWords = (row, words) => row[5].some((round) => textsOf(round).some((text) => text?.toLowerCase().includes(words)));
const hasNumber = (row, wanted) => row[0] === wanted || row[6]?.[0] === wanted; // an episode also goes by its seed
const hasTrouble = (name) => (row) => row[6][4].includes(name);
const FILTERS = {
  text: (row, text) => (/^#\d+$/.test(text) ? hasNumber(row, Number(text.slice(1))) : hasWords(row, text.toLowerCase())),
  domain: ([, domain], wanted) => domain === wanted,
  split: ([, , split], wanted) => split === wanted,
  act: anyUtterance(([act], wanted) => act === wanted),
  kind: anyUtterance(([, , , mentions], wanted) => mentions.some(([, kind]) => kind === wanted)),
  ambiguous: anyUtterance(([act]) => act === "REQUEST:DISAMBIGUATE"),
  twoViews: ([, , , , views]) => views.length > 1,
  misheard: (row) => row[5].some(([, , , heard]) => heard),
  goal: (row, wanted) => row[6][3].some(([kind]) => kind === wanted),
  result: (row, wanted) => row[6][3].some(([, result]) => result === wanted),
  failed: hasTrouble("failed"),
  wrongItems: hasTrouble("wrongItems"),
};

// A page of the dialogs that pass the filters, and how many do.
async function findPage(start) {
  const chosen = [...new FormData(byId("filters"))].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value);
  if (!chosen.length) {
    const batch = await batches[Math.floor(start / batchSize)]();
    return [batch.slice(start % batchSize, (start % batchSize) + PAGE_SIZE), dialogCount];
  }
  const dialogs = (await Promise.all(batches.map((batch) => batch()))).flat();
  const matches = dialogs.filter((dialog) => chosen.every(([name, value]) => FILTERS[name](dialog, value)));
  return [matches.slice(start, start + PAGE_SIZE), matches.length];
}

let first = 0;
let latestRequest = 0;

async function showPage(start) {
  const request = ++latestRequest;
  byId("range").value = "Searching…";
  const [page, total] = await findPage(start);
  if (request !== latestRequest) return;
  first = start;
  byId("cards").replaceChildren(...page.map((row) => new DialogCard(readDialog(row)).node));
  if (!page.length) byId("cards").append(html("p", { class: "nothing" }, `No ${byId("cards").dataset.noun} passes these filters.`));
  byId("range").value = `${page.length ? `${number(first + 1)}–${number(first + page.length)}` : 0} of ${number(total)}`;
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= total;
  if (document.body.dataset.tab === "dialogs") scrollTo(0, Math.min(scrollY, document.querySelector(".masthead").offsetHeight));
}

byId("filters").oninput = (event) => {
  if (event.target.name) showPage(0);
};
byId("filters").onsubmit = (event) => event.preventDefault();
byId("previous").onclick = () => showPage(first - PAGE_SIZE);
byId("next").onclick = () => showPage(first + PAGE_SIZE);
for (const bar of document.querySelectorAll("[data-filter]")) {
  bar.onclick = () => {
    byId("filters").reset();
    const choice = byId("filters").elements[bar.dataset.filter];
    if (choice) choice.value = bar.dataset.value;
    showPage(0);
  };
}
// Pictures stick below the toolbar, which may wrap.
new ResizeObserver(() => byId("cards").style.setProperty("--toolbar", `${byId("filters").offsetHeight}px`)).observe(byId("filters"));
await showPage(0);
for (const batch of batches) await batch(); // ready for the first search
