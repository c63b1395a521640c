// A line's questions about its act and facts. One is open at a time, and those that are answered fold into a row each.

import { element } from "./desk.js";

const itemOption = (id) => `item ${id}`;

// Those for a verifier who chose `objects`, each with the key of its answer.
export function putChoices(choices, objects) {
  return choices.flatMap((choice, number) => {
    if (choice.about === "each") return objects.map((id) => ({ ...choice, key: `${number} ${id}`, subject: id }));
    if (choice.about === "line") return [{ ...choice, key: `${number}` }];
    return objects.length ? [{ ...choice, key: `${number}`, options: [...objects.map(itemOption), ...choice.options] }] : [];
  });
}

export const firstOpen = (put, answers) => put.find(({ key, options }) => !options.includes(answers[key]));

// `onAnswer` gets a key and an option, or null to open that question again.
export function choiceRows(put, { objects, answers }, stage, onAnswer) {
  const open = firstOpen(put, answers);
  const shown = (option) => {
    const place = objects.findIndex((id) => itemOption(id) === option);
    return place < 0 ? [option] : [stage.thumbnail(objects[place]), `Item ${place + 1}`];
  };
  return put.flatMap((choice) => {
    const { key, options, subject } = choice;
    const prompt = element("span", "prompt", subject === undefined ? "" : stage.thumbnail(subject), choice.prompt);
    if (options.includes(answers[key])) {
      const row = element("button", "answered", prompt, element("b", "", ...shown(answers[key])));
      return [Object.assign(row, { title: "Change this answer", onclick: () => onAnswer(key, null) })];
    }
    if (choice !== open) return [];
    const buttons = options.map((option, place) => {
      const digit = place < 10 ? element("kbd", "", (place + 1) % 10) : "";
      const button = element("button", "", digit, ...shown(option));
      // The next question takes this one's place, so the second click of a double one must not answer it.
      return Object.assign(button, { value: option, onclick: (event) => event.detail < 2 && onAnswer(key, option) });
    });
    const group = element("div", "choice", prompt, element("div", "options", ...buttons));
    return [Object.assign(group, { role: "group", ariaLabel: choice.prompt })];
  });
}
