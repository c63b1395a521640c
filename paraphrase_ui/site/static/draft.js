// What a worker has entered for a task. It outlasts a reload, and every tab of that task shows the same.
// Each field is stored by itself, so a tab never writes over a field that was not changed in it.

// A browser may forbid storage, or have no room left.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export class Draft {
  #prefix;
  #current;
  #unsaved = false;

  // There is an entry for each of `blanks`. `onChange` gets an entry's number, whichever tab changed it.
  constructor(address, blanks, onChange) {
    this.#prefix = `${address} `;
    this.onChange = onChange;
    this.entries = blanks.map((blank, number) => {
      const fields = Object.entries(blank).map(([name, value]) => [name, this.#load(`${number} ${name}`) ?? value]);
      return Object.fromEntries(fields);
    });
    this.#current = this.#load("current") ?? 0;
    addEventListener("storage", (event) => this.#follow(event));
    // A page that the Back button restores has missed what other tabs did meanwhile.
    addEventListener("pageshow", ({ persisted }) => persisted && !this.#unsaved && location.reload());
    addEventListener("beforeunload", (event) => this.#unsaved && event.preventDefault());
  }

  // The open entry. Each tab has its own, and starts at the last that any opened.
  get current() {
    return this.#current;
  }

  set current(number) {
    this.#current = number;
    this.#save("current", number);
  }

  change(number, changes) {
    for (const [name, value] of Object.entries(changes)) {
      if (!this.#save(`${number} ${name}`, value)) this.#unsaved = true;
    }
    this.#apply(number, changes);
  }

  // Once the server has the answer.
  discard() {
    this.#unsaved = false;
    withStorage((storage) => {
      for (const key of Object.keys(storage)) if (key.startsWith(this.#prefix)) storage.removeItem(key);
    });
  }

  #apply(number, changes) {
    this.entries[number] = { ...this.entries[number], ...changes };
    this.onChange(number);
  }

  #follow({ key, newValue }) {
    if (!key?.startsWith(this.#prefix)) return;
    const [place, name] = key.slice(this.#prefix.length).split(" ");
    if (name && newValue !== null) this.#apply(Number(place), { [name]: JSON.parse(newValue) });
    // Another tab has submitted the task, so whatever were typed here now would go nowhere.
    if (!name && newValue === null) location.reload();
  }

  #load(field) {
    return withStorage((storage) => JSON.parse(storage.getItem(this.#prefix + field)));
  }

  #save(field, value) {
    return withStorage((storage) => {
      storage.setItem(this.#prefix + field, JSON.stringify(value));
      return true;
    });
  }
}
