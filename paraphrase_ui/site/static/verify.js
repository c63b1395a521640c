// The verification page. Lines appear one by one, since a later line often gives an earlier one away.

import { choiceRows, firstOpen, putChoices } from "./choices.js";
import { byId, makeRows, showProgress, submit, task } from "./desk.js";
import { Draft } from "./draft.js";
import { Stage, centre } from "./stage.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const stage = new Stage(pick);
const rows = makeRows();
const part = (number, selector) => rows[number].querySelector(selector);
const asked = task.lines.flatMap((line, number) => (line.asked ? [number] : []));
const blank = () => ({ objects: [], unclear: false, nonsense: false, answers: {}, reached: false });
const draft = new Draft(task.address + (task.second_look ? "/again" : ""), task.lines.map(blank), paint);
let cursor = null; // the object that the arrow keys have reached

const reading = () => draft.entries[draft.current];
const put = (number) => putChoices(task.lines[number].choices, draft.entries[number].objects);
const openChoice = (number) => firstOpen(put(number), draft.entries[number].answers);
const isPointedOut = (number) => !task.lines[number].points || draft.entries[number].unclear || draft.entries[number].objects.length > 0;
const isDone = (number) => draft.entries[number].nonsense || (isPointedOut(number) && !openChoice(number));
const canPoint = () => task.lines[draft.current].points && !reading().nonsense;
const items = (count) => `${count} item${count === 1 ? "" : "s"}`;
const previous = () => asked[asked.indexOf(draft.current) - 1];
const chosenBefore = () => draft.entries[asked.findLast((number) => number < draft.current && task.lines[number].points)]?.objects ?? [];

function paint() {
  const reached = draft.entries.findLastIndex((entry) => entry.reached);
  rows.forEach((row, number) => {
    row.hidden = number > reached;
    row.classList.toggle("current", number === draft.current);
    row.classList.remove("refused");
  });
  for (const number of asked) {
    const { objects, unclear, nonsense } = draft.entries[number];
    const pointed = unclear ? "can't tell" : objects.length ? items(objects.length) : "";
    part(number, ".state").textContent = nonsense ? "no sense" : pointed || (isDone(number) ? "done" : "");
    rows[number].classList.toggle("unfinished", !isDone(number));
  }
  const [number, { objects, unclear, nonsense }] = [draft.current, reading()];
  part(number, ".ask").textContent = objects.length
    ? `${items(objects.length)} chosen. Click any others that this line is about.`
    : unclear ? "You can't tell which." : "Click the item or items that this line is about.";
  part(number, ".pointing").hidden = !canPoint();
  part(number, ".pointing").classList.toggle("open", canPoint() && !isPointedOut(number));
  part(number, ".choices").replaceChildren(...(nonsense || !isPointedOut(number) ? [] : choiceRows(put(number), reading(), stage, choose)));
  part(number, ".unclear").setAttribute("aria-pressed", unclear);
  part(number, ".nonsense").setAttribute("aria-pressed", nonsense);
  part(number, ".same").disabled = chosenBefore().length === 0;
  part(number, ".next").classList.toggle("primary", isDone(number));
  stage.mark([...objects.map((id) => ({ id, tone: "target" })), { id: cursor, tone: "cursor" }]);
  const closeups = objects.map((id) => ({ text: "Chosen", tone: "target", objects: [id] }));
  stage.showCloseups(closeups, "The items that you choose appear here.");
  showProgress(asked.filter(isDone).length, asked.length);
}

// As much of the open question as there is room for. The line's text sticks above it, and must not hide its start.
function reveal() {
  part(draft.current, ".next").scrollIntoView({ block: "nearest" });
  const [text, question] = [".original", ".pointing.open, .choice"].map((each) => part(draft.current, each)?.getBoundingClientRect());
  if (question) byId("lines").scrollBy(0, Math.min(question.top - text.bottom, 0));
}

function change(changes) {
  draft.change(draft.current, changes);
  reveal();
  stage.node.focus({ preventScroll: true });
}

function choose(key, option) {
  change({ answers: { ...reading().answers, [key]: option } });
}

function chooseByDigit(digit) {
  part(draft.current, `.options button:nth-child(${digit || 10})`)?.click();
}

const answer = (objects, unclear) => canPoint() && change({ objects, unclear });
const sayNonsense = () => change({ nonsense: !reading().nonsense });

function pick(id) {
  const { objects } = reading();
  answer(objects.includes(id) ? objects.filter((each) => each !== id) : [...objects, id], false);
}

const sayUnclear = () => answer([], !reading().unclear);
const saySame = () => chosenBefore().length && answer([...chosenBefore()], false);

function open(number) {
  draft.current = number;
  cursor = null;
  stage.enter(task.lines[number].view);
  draft.change(number, { reached: true });
  reveal();
  stage.node.focus({ preventScroll: true });
}

function advance() {
  if (!isDone(draft.current)) return rows[draft.current].classList.add("refused");
  const next = asked.find((number) => number > draft.current);
  if (next === undefined) byId("submit").focus();
  else open(next);
}

// Left and right go through every object in turn, so that none is out of reach. Up and down go to the nearest that way.
function moveCursor([across, down]) {
  const inOrder = [...stage.view.objects].sort((a, b) => centre(a).x - centre(b).x);
  const at = inOrder.findIndex((seen) => seen.id === cursor);
  const from = at < 0 ? stage.middle : centre(inOrder[at]);
  const distance = (seen) => Math.hypot(2 * (centre(seen).x - from.x), centre(seen).y - from.y);
  const ahead = inOrder.filter((seen) => at < 0 || (centre(seen).y - from.y) * down > 0);
  const next = at >= 0 && across ? inOrder.at((at + across) % inOrder.length) : ahead.sort((a, b) => distance(a) - distance(b))[0];
  if (!next) return;
  cursor = next.id;
  stage.look(stage.zoom, centre(next));
  paint();
  stage.node.focus({ preventScroll: true });
}

task.lines.forEach((line, number) => {
  part(number, ".said").textContent = part(number, ".original").textContent = line.text;
  Object.assign(part(number, ".summary"), { disabled: !line.asked, onclick: () => open(number) });
  part(number, ".unclear").onclick = sayUnclear;
  part(number, ".nonsense").onclick = sayNonsense;
  part(number, ".same").onclick = saySame;
  part(number, ".next").onclick = advance;
});

const KEYS = {
  Enter: advance,
  " ": () => cursor !== null && pick(cursor),
  u: sayUnclear,
  s: saySame,
  n: sayNonsense,
  ...Object.fromEntries([...Array(10).keys()].map((digit) => [digit, () => chooseByDigit(digit)])),
  b: () => previous() !== undefined && open(previous()),
  z: () => stage.toggleZoom(),
  v: () => stage.showOtherView(),
};

addEventListener("keydown", (event) => {
  const pressesButton = ["Enter", " "].includes(event.key) && event.target.matches("button, a");
  if (event.altKey || event.ctrlKey || event.metaKey || pressesButton || byId("guidelines").matches(":popover-open")) return;
  const direction = DIRECTIONS[event.key];
  const action = direction ? () => moveCursor(direction) : (KEYS[event.key] ?? KEYS[event.key.toLowerCase()]);
  if (action) {
    event.preventDefault();
    action();
  }
});

// Answers about items that were let go again are not sent.
function sent(number) {
  const { objects, unclear, nonsense, answers } = draft.entries[number];
  return nonsense ? { nonsense } : { objects, unclear, answers: Object.fromEntries(put(number).map(({ key }) => [key, answers[key]])) };
}

byId("submit").onclick = () => {
  const undone = asked.find((number) => !isDone(number));
  const readings = Object.fromEntries(asked.map((number) => [number, sent(number)]));
  if (undone === undefined) return submit({ readings, second_look: task.second_look }, draft);
  open(undone);
  rows[undone].classList.add("refused");
};

open(Math.max(draft.current, asked[0]));
