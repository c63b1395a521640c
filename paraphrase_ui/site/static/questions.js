// The page of both question rounds. One question is open at a time, and what is chosen in the conversation answers it.

import { byId, element, fillFields, makeRow, post, showProgress, submit, task } from "./desk.js";
import { Draft } from "./draft.js";
import { Passage, textOf, toggled } from "./passage.js";

const CHECK_MILLISECONDS = 250;
const OPENINGS = { what: "What …?  or  Which …?", where: "Where …?", who: "Who …?", when: "When …?", why: "Why …?", how: "How …?" };

const asking = task.questions.every(({ text }) => !text);
const rows = task.questions.map(({ kind }) => makeRow(kind));
const numbers = rows.map((_, number) => number);
const part = (number, selector) => rows[number].querySelector(selector);
const blank = ({ text }) => ({ text, answers: [], paraphrase: "", unanswerable: false });
const draft = new Draft(task.address, task.questions.map(blank), changed);
const verdicts = rows.map(() => null); // each with the entry that it is about
const passage = new Passage((chosen) => {
  draft.change(draft.current, { answers: toggled(draft.entries[draft.current].answers, chosen), unanswerable: false });
});
let checkTimer;

const problemsOf = (number) => (verdicts[number]?.entry === draft.entries[number] ? verdicts[number].problems : null);
const passes = (number) => problemsOf(number)?.length === 0;
const isDue = (number) => !asking || isBegun(number); // an asker may leave kinds out

function isBegun(number) {
  const { text, answers, paraphrase, unanswerable } = draft.entries[number];
  return text.trim() !== task.questions[number].text || answers.length > 0 || paraphrase.trim() !== "" || unanswerable;
}

function chip(number, answer) {
  const remove = element("button", "", "×");
  remove.setAttribute("aria-label", `Remove the answer ${textOf(answer)}`);
  remove.onclick = () => {
    draft.change(number, { answers: draft.entries[number].answers.filter((each) => each !== answer) });
    passage.node.focus({ preventScroll: true });
  };
  return element("li", "", element("span", "", textOf(answer)), element("small", "", `line ${answer.line + 1}`), remove);
}

function paint(number) {
  const [entry, classes] = [draft.entries[number], rows[number].classList];
  const state = passes(number) ? "passed" : isBegun(number) ? "unfinished" : "untouched";
  for (const name of ["passed", "unfinished", "untouched"]) classes.toggle(name, name === state);
  classes.toggle("unanswerable", entry.unanswerable);
  part(number, ".state").textContent = { passed: entry.unanswerable ? "no answer" : "✓", untouched: "" }[state] ?? state;
  part(number, ".said").textContent = entry.text.trim() || task.questions[number].text || "Not asked";
  fillFields(rows[number], entry);
  // Complaints wait until the worker wants to go on, and then follow each change.
  const problems = classes.contains("refused") && isDue(number) ? (verdicts[number]?.problems ?? []) : [];
  part(number, ".problems").replaceChildren(...problems.map((problem) => element("p", "", problem)));
  part(number, ".next").classList.toggle("primary", passes(number));
  const done = numbers.filter(passes).length;
  showProgress(done, task.needed, `${done} of ${Math.max(done, task.needed)} ${asking ? "kinds" : "questions"}`);
}

function paintAnswers(number) {
  const { answers, unanswerable } = draft.entries[number];
  part(number, ".answers").replaceChildren(...answers.map((answer) => chip(number, answer)));
  if (number === draft.current) passage.mark("chosen", unanswerable ? [] : answers);
}

const entriesOf = (some) => ({ questions: Object.fromEntries(some.map((n) => [task.questions[n].kind, draft.entries[n]])) });

// False if the server could not be asked.
async function check(some) {
  const unchecked = some.filter((number) => !problemsOf(number));
  if (!unchecked.length) return true;
  const sent = [...draft.entries];
  const reply = await post("/check", entriesOf(unchecked));
  for (const number of reply ? unchecked.filter((each) => sent[each] === draft.entries[each]) : []) {
    verdicts[number] = { entry: sent[number], problems: reply.problems[task.questions[number].kind] };
    paint(number);
  }
  return Boolean(reply);
}

function changed(number) {
  paint(number);
  paintAnswers(number);
  clearTimeout(checkTimer);
  checkTimer = setTimeout(() => check(numbers.filter(isBegun)), CHECK_MILLISECONDS);
}

// Where the keyboard goes, in order, for one question.
function steps(number) {
  if (asking) return [part(number, "[name=text]"), passage.node];
  return draft.entries[number].unanswerable ? [passage.node] : [passage.node, part(number, "[name=paraphrase]")];
}

function open(number) {
  rows[draft.current].classList.remove("current");
  draft.current = number;
  rows[number].classList.add("current");
  paintAnswers(number);
  steps(number)[0].focus({ preventScroll: true });
  rows[number].scrollIntoView({ block: "nearest" });
}

function refuse(number) {
  rows[number].classList.add("refused");
  paint(number);
  open(number);
  part(number, ".problems").scrollIntoView({ block: "nearest" });
}

async function advance() {
  const number = draft.current;
  if (isDue(number)) {
    if (!(await check([number])) || number !== draft.current || !problemsOf(number)) return;
    if (!passes(number)) return refuse(number);
  }
  const later = numbers.find((each) => each > number && !passes(each));
  const enough = numbers.filter(passes).length >= task.needed;
  const next = later ?? numbers.find((each) => !passes(each) && (isDue(each) || !enough));
  if (next === undefined) byId("submit").focus();
  else open(next);
}

function enter(from) {
  const order = isDue(draft.current) ? steps(draft.current) : [];
  const next = order.includes(from) && order[order.indexOf(from) + 1];
  if (next) next.focus();
  else advance();
}

task.questions.forEach((question, number) => {
  part(number, ".original").textContent = question.text;
  for (const box of rows[number].querySelectorAll("textarea")) {
    box.maxLength = task.most_characters;
    box.oninput = () => draft.change(number, { [box.name]: box.value });
  }
  if (asking) {
    part(number, "textarea").placeholder = OPENINGS[question.kind];
    part(number, ".clear").onclick = () => draft.change(number, blank(question));
  } else {
    part(number, "[name=unanswerable]").onchange = (event) => draft.change(number, { unanswerable: event.target.checked });
  }
  part(number, ".summary").onclick = () => open(number);
  part(number, ".next").onclick = advance;
  paint(number);
});

const WITH_ALT = {
  ArrowUp: () => open(Math.max(draft.current - 1, 0)),
  ArrowDown: () => open(Math.min(draft.current + 1, rows.length - 1)),
  KeyU: () => {
    if (asking) return;
    draft.change(draft.current, { unanswerable: !draft.entries[draft.current].unanswerable });
    passage.node.focus({ preventScroll: true });
  },
};

addEventListener("keydown", (event) => {
  const enters = event.key === "Enter" && !event.isComposing && event.target.matches("textarea, input, #passage, body");
  const action = event.altKey && !event.ctrlKey ? WITH_ALT[event.code] : enters && enter;
  if (action) {
    event.preventDefault();
    action(event.target);
  }
});

byId("submit").onclick = async () => {
  clearTimeout(checkTimer); // its reply would clear the server's reason for a refusal
  const due = numbers.filter(isDue);
  if (!(await check(due))) return;
  const undone = due.find((number) => !passes(number));
  if (undone === undefined) submit(entriesOf(due), draft);
  else refuse(undone);
};

open(draft.current);
check(numbers.filter(isBegun));
