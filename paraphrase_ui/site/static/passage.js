// A conversation whose words and speakers can be chosen as answers, by mouse, finger or keyboard.
// An answer is { line, words: [first, last] }, or has null for its words if it is the line's speaker.

import { byId, element, task } from "./desk.js";

const SPEAKER = -1; // its place among a line's words
const DRAG_PIXELS = 5;
const clamp = (number, least, most) => Math.max(least, Math.min(number, most));
const lastWord = (line) => (task.lines[line].pieces.length - 3) / 2;
const rangeOf = ({ words }) => words ?? [SPEAKER, SPEAKER];

export function textOf({ line, words }) {
  const { speaker, pieces } = task.lines[line];
  return words ? pieces.slice(2 * words[0] + 1, 2 * words[1] + 2).join("") : speaker;
}

// Choosing within an answer lets it go. Words that overlap one join it, and so does a single word next to it,
// unless punctuation stands between them.
export function toggled(answers, chosen) {
  const [first, last] = rangeOf(chosen);
  const single = first === last;
  const reachBefore = (word) => (single && task.lines[chosen.line].pieces[2 * word]?.trim() === "" ? 1 : 0);
  const inLine = answers.filter((each) => each.line === chosen.line && !each.words === !chosen.words);
  const around = inLine.find((each) => rangeOf(each)[0] <= first && last <= rangeOf(each)[1]);
  if (around && (single || String(around.words) === String(chosen.words))) return answers.filter((each) => each !== around);
  if (around) return answers.map((each) => (each === around ? chosen : each)); // a sweep inside it narrows it
  const touched = inLine.filter(({ words }) => words[0] <= last + reachBefore(last + 1) && first - reachBefore(first) <= words[1]);
  const edges = [chosen, ...touched].flatMap(rangeOf);
  const joined = { line: chosen.line, words: chosen.words && [Math.min(...edges), Math.max(...edges)] };
  return [...answers.filter((each) => !touched.includes(each)), joined];
}

export class Passage {
  node = byId("passage");
  #cursor = { line: 0, anchor: 0, head: 0 };
  #sweeping = false;
  #pressed = null; // the press that began a selection, until that is chosen

  constructor(choose) {
    this.choose = choose;
    this.cells = task.lines.map((line, number) => this.#addLine(line, number));
    this.node.onpointerdown = (event) => this.#press(event);
    this.node.onkeydown = (event) => this.#key(event);
    this.node.onfocus = () => this.#move(this.#cursor, false);
    addEventListener("pointermove", (event) => this.#sweeping && this.#sweep(event));
    addEventListener("pointerup", (event) => this.#release(event));
    addEventListener("pointercancel", () => this.#release(null)); // a finger went on to scroll
    addEventListener("click", (event) => this.#click(event));
  }

  mark(className, answers) {
    for (const cell of this.node.querySelectorAll(`.${className}`)) cell.classList.remove(className);
    for (const answer of answers) {
      const [first, last] = rangeOf(answer);
      for (const cell of this.#cellsOf(answer.line, first, last)) cell.classList.add(className);
    }
  }

  // A line's cells are its speaker and then its pieces.
  #cellsOf(line, first, last) {
    return this.cells[line].slice(2 * first + 2, 2 * last + 3);
  }

  #addLine({ speaker, pieces }, line) {
    const cells = [element("span", "who", speaker), ...pieces.map((piece) => element("span", "", piece))];
    cells.forEach((cell, place) => place % 2 || Object.assign(cell.dataset, { line, word: place / 2 - 1 }));
    this.node.append(element("li", speaker.toLowerCase(), cells[0], element("p", "", ...cells.slice(1))));
    return cells;
  }

  get #selection() {
    const { line, anchor, head } = this.#cursor;
    return { line, words: anchor === SPEAKER ? null : [Math.min(anchor, head), Math.max(anchor, head)] };
  }

  #move(cursor, scrolls) {
    this.#cursor = cursor;
    this.mark("cursor", [this.#selection]);
    this.mark("sweeping", this.#sweeping ? [this.#selection] : []);
    byId("spoken").textContent = textOf(this.#selection);
    if (scrolls) this.#cellsOf(cursor.line, cursor.head, cursor.head)[0].scrollIntoView({ block: "nearest" });
  }

  #extend(head, scrolls) {
    const { line, anchor } = this.#cursor;
    if (anchor !== SPEAKER) this.#move({ line, anchor, head: clamp(head, 0, lastWord(line)) }, scrolls);
  }

  #nearestWord(line, { clientX: x, clientY: y }) {
    const distances = this.cells[line].filter((_, place) => place && place % 2 === 0).map((cell) => {
      const { left, right, top, bottom } = cell.getBoundingClientRect();
      return Math.abs(x - clamp(x, left, right)) + 1000 * Math.abs(y - clamp(y, top, bottom)); // its own row first
    });
    return distances.indexOf(Math.min(...distances));
  }

  #press(event) {
    const cell = event.target.closest("span");
    if (event.button || !cell) return;
    const line = this.cells.findIndex((cells) => cells.includes(cell));
    const word = Number(cell.dataset.word ?? this.#nearestWord(line, event));
    this.#sweeping = true;
    this.#pressed = event;
    if (event.shiftKey && line === this.#cursor.line && Math.min(word, this.#cursor.anchor) >= 0) this.#extend(word);
    else this.#move({ line, anchor: word, head: word });
  }

  // An answer lies within one line, wherever the pointer strays.
  #sweep(event) {
    this.#extend(this.#nearestWord(this.#cursor.line, event));
  }

  // A drag chooses at once. A press that stayed in place waits for its click, which tells whether it is the second.
  #release(event) {
    if (!this.#sweeping) return;
    this.#sweeping = false;
    this.mark("sweeping", []);
    if (event && Math.hypot(event.clientX - this.#pressed.clientX, event.clientY - this.#pressed.clientY) <= DRAG_PIXELS) return;
    this.#pressed = null;
    if (event) this.choose(this.#selection);
  }

  // A double click is one choice: its second click would let the word go again.
  #click(event) {
    if (this.#pressed && event.detail < 2 && this.node.contains(event.target)) this.choose(this.#selection);
    this.#pressed = null;
  }

  #key(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { line, head } = this.#cursor;
    const across = { ArrowLeft: head - 1, ArrowRight: head + 1, Home: 0, End: lastWord(line) }[event.key];
    const down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === " ") {
      if (!event.repeat) this.choose(this.#selection);
    } else if (across !== undefined && event.shiftKey) {
      this.#extend(across, true);
    } else if (across !== undefined || down) {
      const next = clamp(line + (down ?? 0), 0, task.lines.length - 1);
      const word = clamp(across ?? head, SPEAKER, lastWord(next));
      this.#move({ line: next, anchor: word, head: word }, true);
    } else {
      return;
    }
    event.preventDefault();
  }
}
