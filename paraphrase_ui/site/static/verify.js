// The verification page. Lines appear one by one, since a later line often gives an earlier one away.

import { byId, makeRows, showProgress, submit, task } from "./desk.js";
import { Draft } from "./draft.js";
import { Stage, centre } from "./stage.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const stage = new Stage(pick);
const rows = makeRows();
const part = (number, selector) => rows[number].querySelector(selector);
const asked = task.lines.flatMap((line, number) => (line.asked ? [number] : []));
const draft = new Draft(task.address, task.lines.map(() => ({ objects: [], unclear: false, reached: false })), paint);
let cursor = null; // the object that the arrow keys have reached

const reading = () => draft.entries[draft.current];
const isDone = (number) => draft.entries[number].unclear || draft.entries[number].objects.length > 0;
const items = (count) => `${count} item${count === 1 ? "" : "s"}`;
const previous = () => asked[asked.indexOf(draft.current) - 1];
const chosenBefore = () => draft.entries[previous()]?.objects ?? [];

function paint() {
  const reached = draft.entries.findLastIndex((entry) => entry.reached);
  rows.forEach((row, number) => {
    row.hidden = number > reached;
    row.classList.toggle("current", number === draft.current);
    row.classList.remove("refused");
  });
  for (const number of asked) {
    const { objects, unclear } = draft.entries[number];
    part(number, ".state").textContent = unclear ? "can't tell" : objects.length ? items(objects.length) : "";
  }
  const [number, { objects, unclear }] = [draft.current, reading()];
  part(number, ".ask").textContent = objects.length
    ? `${items(objects.length)} chosen. Click any others that this line is about.`
    : unclear ? "You can't tell which." : "Click the item or items that this line is about.";
  part(number, ".unclear").setAttribute("aria-pressed", unclear);
  part(number, ".same").disabled = chosenBefore().length === 0;
  part(number, ".next").classList.toggle("primary", isDone(number));
  stage.mark([...objects.map((id) => ({ id, tone: "target" })), { id: cursor, tone: "cursor" }]);
  const closeups = objects.map((id) => ({ text: "Chosen", tone: "target", objects: [id] }));
  stage.showCloseups(closeups, "The items that you choose appear here.");
  showProgress(asked.filter(isDone).length, asked.length);
}

function answer(objects, unclear) {
  draft.change(draft.current, { objects, unclear });
  stage.node.focus({ preventScroll: true });
}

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
  rows[number].scrollIntoView({ block: "nearest" });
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
  part(number, ".same").onclick = saySame;
  part(number, ".next").onclick = advance;
});

const KEYS = {
  Enter: advance,
  " ": () => cursor !== null && pick(cursor),
  u: sayUnclear,
  s: saySame,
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

byId("submit").onclick = () => {
  const undone = asked.find((number) => !isDone(number));
  const readings = draft.entries.map(({ objects, unclear }, number) => [number, { objects, unclear }]);
  if (undone === undefined) return submit({ readings: Object.fromEntries(asked.map((number) => readings[number])) }, draft);
  open(undone);
  rows[undone].classList.add("refused");
};

open(Math.max(draft.current, asked[0]));
