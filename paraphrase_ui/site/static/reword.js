// The rewording page. One line is open at a time, and the server checks it as it is typed.

import { byId, element, fillFields, makeRows, post, showProgress, submit, task } from "./desk.js";
import { Draft } from "./draft.js";
import { Stage } from "./stage.js";

const CHECK_MILLISECONDS = 180;
const ADVICE_MILLISECONDS = 1500; // complaints about half a sentence would only distract

const stage = new Stage();
const rows = makeRows();
const part = (number, selector) => rows[number].querySelector(selector);
const draft = new Draft(task.address, task.lines.map(() => ({ text: "", flagged: false, reason: "" })), changed);
const verdicts = task.lines.map(() => null); // each with the text that it is about
const checkTimers = [];
let adviceTimer;

const verdictOf = (number) => (verdicts[number]?.text === draft.entries[number].text ? verdicts[number] : null);
const hasText = (number) => draft.entries[number].text.trim() !== "";
const passes = (number) => Boolean(verdictOf(number)?.accepted);
const isDone = (number) => passes(number) || (draft.entries[number].flagged && hasText(number));

function paint(number) {
  const [line, written, classes] = [task.lines[number], draft.entries[number], rows[number].classList];
  const state = passes(number) ? "passed" : isDone(number) ? "flagged" : hasText(number) ? "unfinished" : "untouched";
  for (const name of ["passed", "flagged", "unfinished", "untouched"]) classes.toggle(name, name === state);
  part(number, ".state").textContent = { passed: "✓", untouched: "" }[state] ?? state;
  part(number, ".said").textContent = hasText(number) ? written.text : line.text;
  const kept = (hasText(number) && verdicts[number]?.kept) || line.kept;
  part(number, ".kept").replaceChildren(...kept.map(({ label, ok }) => element("li", ok ? "ok" : "", label)));
  part(number, ".flag").hidden = !hasText(number) || Boolean(verdicts[number]?.accepted);
  fillFields(rows[number], written);
  part(number, ".reason").hidden = !written.flagged || part(number, ".flag").hidden;
  part(number, ".next").classList.toggle("primary", isDone(number));
  showProgress(rows.filter((_, each) => isDone(each)).length, rows.length);
}

function advise(number, refused) {
  const problems = hasText(number) ? (verdictOf(number)?.problems ?? []) : refused ? ["Please write this line."] : [];
  part(number, ".problems").replaceChildren(...problems.map((problem) => element("p", "", problem)));
  rows[number].classList.toggle("refused", refused);
  part(number, ".editor").scrollIntoView({ block: "nearest" });
}

async function check(number) {
  const { text } = draft.entries[number];
  if (!hasText(number) || verdictOf(number)) return;
  const verdict = await post("/check", { line: number, text });
  if (!verdict || text !== draft.entries[number].text) return;
  verdicts[number] = { ...verdict, text };
  paint(number);
  // Advice that is on show must not go stale.
  if (part(number, ".problems").hasChildNodes()) advise(number, rows[number].classList.contains("refused"));
}

function open(number) {
  const left = draft.current;
  rows[left].classList.remove("current");
  draft.current = number;
  rows[number].classList.add("current");
  const { view, mentions } = task.lines[number];
  stage.enter(view);
  stage.mark(mentions.flatMap(({ objects, tone }) => objects.map((id) => ({ id, tone }))).reverse());
  stage.showCloseups(mentions, "This line speaks of no item in the picture.");
  part(number, "textarea").focus({ preventScroll: true });
  rows[number].scrollIntoView({ block: "center" });
  if (left !== number) check(left);
}

async function advance() {
  const number = draft.current;
  clearTimeout(checkTimers[number]);
  clearTimeout(adviceTimer);
  await check(number);
  if (number !== draft.current) return;
  if (!isDone(number)) {
    advise(number, true);
    return part(number, "textarea").focus();
  }
  const undone = rows.map((_, each) => each).filter((each) => !isDone(each));
  if (undone.length) open(undone.find((each) => each > number) ?? undone[0]);
  else byId("submit").focus();
}

function changed(number) {
  paint(number);
  clearTimeout(checkTimers[number]);
  checkTimers[number] = setTimeout(() => check(number), CHECK_MILLISECONDS);
}

function typed(number, text) {
  draft.change(number, { text });
  rows[number].classList.remove("refused");
  clearTimeout(adviceTimer);
  adviceTimer = setTimeout(() => check(number).then(() => advise(number, false)), ADVICE_MILLISECONDS);
}

task.lines.forEach((line, number) => {
  const [box, reason] = [part(number, "textarea"), part(number, ".reason")];
  part(number, ".original").append(...line.pieces.map(({ text, tone }) => element("span", tone, text)));
  part(number, ".caution").hidden = !line.mentions.some(({ tone }) => tone === "ambiguous");
  box.maxLength = task.most_characters;
  box.setAttribute("aria-label", `Reword: ${line.text}`);
  box.oninput = () => typed(number, box.value);
  reason.oninput = () => draft.change(number, { reason: reason.value });
  part(number, ".flag input").onchange = (event) => draft.change(number, { flagged: event.target.checked });
  part(number, ".summary").onclick = () => open(number);
  part(number, ".next").onclick = advance;
  paint(number);
  check(number);
});

const WITH_ALT = {
  ArrowUp: () => open(Math.max(draft.current - 1, 0)),
  ArrowDown: () => open(Math.min(draft.current + 1, rows.length - 1)),
  KeyZ: () => stage.toggleZoom(),
  KeyW: () => {
    const number = draft.current;
    if (part(number, ".flag").hidden) return;
    draft.change(number, { flagged: !draft.entries[number].flagged });
    part(number, draft.entries[number].flagged ? ".reason" : "textarea").focus();
  },
};

addEventListener("keydown", (event) => {
  const enters = event.key === "Enter" && !event.isComposing && event.target.matches("textarea, input, #stage, body");
  const action = event.altKey && !event.ctrlKey ? WITH_ALT[event.code] : enters && advance;
  if (action) {
    event.preventDefault();
    action();
  }
});

byId("submit").onclick = async () => {
  await Promise.all(rows.map((_, number) => check(number)));
  const undone = rows.findIndex((_, number) => !isDone(number));
  if (undone >= 0) {
    open(undone);
    return advise(undone, true);
  }
  const flags = draft.entries.flatMap(({ reason }, number) => (passes(number) ? [] : [[number, reason]]));
  submit({ texts: draft.entries.map(({ text }) => text), flags: Object.fromEntries(flags) }, draft);
};

open(draft.current);
