// What every task's page has: its data, the list of lines, and a way to submit.

export const task = JSON.parse(document.getElementById("task").textContent);
export const byId = (id) => document.getElementById(id);

const SPEAKERS = { user: "Shopper", assistant: "Assistant" };
const WAIT_MILLISECONDS = 30000;
const WARNING_MINUTES = 5;

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// A field that already shows its value is left alone, which keeps the caret in place.
export function fillFields(row, entry) {
  for (const field of row.querySelectorAll("[name]")) {
    const property = field.type === "checkbox" ? "checked" : "value";
    if (field[property] !== entry[field.name]) field[property] = entry[field.name];
  }
}

export function makeRow(label) {
  const row = byId("line").content.firstElementChild.cloneNode(true);
  for (const who of row.querySelectorAll(".who")) who.textContent = label;
  byId("lines").append(row);
  return row;
}

export function makeRows() {
  return task.lines.map((line, number) => {
    const row = makeRow(SPEAKERS[line.speaker]);
    row.classList.add(line.speaker);
    row.classList.toggle("moved", number > 0 && line.view !== task.lines[number - 1].view);
    return row;
  });
}

export function showProgress(done, total, count = `${done} of ${total} lines`) {
  Object.assign(byId("progress"), { max: total, value: done });
  byId("count").textContent = count;
  byId("submit").classList.toggle("primary", done >= total);
}

export function showTrouble(...content) {
  byId("trouble").replaceChildren(...content);
  byId("trouble").hidden = content.length === 0;
}

// Gives the reply, or shows what went wrong and gives null.
export async function post(path, body) {
  let response, reply;
  try {
    response = await fetch(task.address + path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(WAIT_MILLISECONDS),
    });
    reply = await response.json();
  } catch {
    showTrouble("The server cannot be reached. Your work is still here: please try again in a moment.");
    return null;
  }
  if (response.ok) {
    showTrouble();
    return reply;
  }
  showTrouble(reply.error);
  return null;
}

export async function submit(answer, draft) {
  byId("submit").disabled = byId("lines").inert = true; // what is typed from now on would not be sent
  if (await post("", answer)) {
    draft.discard();
    location.reload();
  } else {
    byId("submit").disabled = byId("lines").inert = false;
    byId("submit").focus();
  }
}

byId("stop")?.addEventListener("submit", (event) => {
  const begun = task.second_look || document.querySelector(".state:not(:empty)");
  if (begun && !confirm("This conversation is not submitted. Stop, and lose your work on it?")) event.preventDefault();
});

const deadline = Date.now() + task.seconds * 1000;
setInterval(() => {
  const minutes = Math.ceil((deadline - Date.now()) / 60000);
  byId("clock").hidden = minutes > WARNING_MINUTES;
  byId("clock").textContent = minutes > 0 ? `Held for you for ${minutes} more min` : "No longer held for you: submit soon";
}, 10000);

// A key that is held down must not submit a conversation, or skip its lines.
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.repeat) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });
