async function unpack(node) {
  const letters = atob(node.textContent);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

const { views: stages, items } = await unpack(byId("scenery"));
const readObject = ([id, item, x, y, width, height]) => ({ id, item, box: { x, y, width, height } });
function viewOf(id) {
  const [store, width, height, objects] = stages[id];
  return { id, store, width, height, objects: objects.map(readObject) };
}
const pictures = new Map([...document.querySelectorAll("script[data-view]")].map((node) => [node.dataset.view, node]));

function pictureSources(viewId) {
  const node = pictures.get(viewId);
  return node ? [`data:image/webp;base64,${node.textContent}`, node.dataset.original].filter(Boolean) : [];
}

const roleTone = ({ role }) => (role === "option" ? "anchor" : role);
const toneOf = (mention) => (mention.candidates.length ? "ambiguous" : roleTone(mention));
const numbers = (ids) => ids.map((id) => `#${id}`).join(", ");
const signed = (value) => (value < 0 ? `−${-value}` : value > 0 ? `+${value}` : "0");
const noteNode = ([tone, text]) => html("span", { class: `note ${tone}` }, text);

function judgementNodes({ notes, reward, ending }) {
  return [
    html("p", { class: "judgement" }, ...notes.map(noteNode), html("b", { title: "Reward" }, signed(reward))),
    ending ? html("p", { class: "ending" }, noteNode(ending)) : "",
  ];
}

class DialogCard {
  constructor(dialog) {
    this.dialog = dialog;
    this.mentionNodes = new Map();
    this.stage = svg("svg", { role: "img" });
    this.caption = html("figcaption", {});
    this.staged = dialog.views.every((id) => Object.hasOwn(stages, id));
    this.tabs = dialog.views.map((id, index) => {
      const tab = html("button", { type: "button" }, `View ${index + 1}`);
      tab.onclick = () => this.show(id);
      return tab;
    });
    const { played } = dialog;
    const header = html(
      "header", {},
      html("h2", {}, `${played ? "Episode" : "Dialog"} ${dialog.id}`),
      played ? noteNode([played.reward > 0 ? "good" : "bad", `return ${signed(played.reward)}`]) : "",
      ...[played && `seed ${played.seed}`, dialog.domain, dialog.split, dialog.style, !this.staged && dialog.views[0]]
        .filter(Boolean).map((tag) => html("span", { class: "tag" }, tag)),
      html("div", { class: "tabs" }, ...(this.staged && this.tabs.length > 1 ? this.tabs : [])),
    );
    this.node = html(
      "article", { class: this.staged ? "dialog" : "dialog bare", "data-dialog": dialog.id },
      this.staged ? html("figure", {}, header, this.stage, this.caption) : header,
      html(
        "ol", { class: "turns" },
        ...dialog.turns.map((turn, index) => this.turnNode(turn, index)),
        played ? html("li", { class: "turn farewell" }, html("p", { class: "utterance user" }, played.farewell)) : "",
      ),
    );
    this.show(dialog.views[0]);
  }

  turnNode(turn, index) {
    const moved = index > 0 && turn.view !== this.dialog.turns[index - 1].view;
    const place = this.staged ? `view ${this.dialog.views.indexOf(turn.view) + 1}` : turn.view;
    const node = html(
      "li", { class: "turn" },
      moved ? html("p", { class: "move" }, `They move to ${place}`) : "",
      this.utteranceNode(turn, "user"),
      this.utteranceNode(turn, "assistant"),
      ...(turn.judgement ? judgementNodes(turn.judgement) : []),
    );
    node.onpointerenter = () => this.show(turn.view);
    return node;
  }

  utteranceNode(turn, speaker) {
    const { act, text, objects, mentions, slots, slotSpans, author } = turn[speaker];
    const worded = mentions.filter((mention) => mention.end !== undefined);
    const spans = [...worded, ...slotSpans].sort((a, b) => a.start - b.start || b.end - a.end);
    const letters = Array.from(text ?? ""); // spans count code points
    // A mention whose words are unknown stands among the labels.
    const wordless = mentions.filter((mention) => !worded.includes(mention)).map((mention) =>
      this.mentionNode(mention, turn, [mention.objects.length ? numbers(mention.objects) : `any of ${numbers(mention.candidates)}`]));
    const labels = [...new Set(slots), !wordless.length && objects?.length && numbers(objects), author && `${author} text`];
    const fault = speaker === "assistant" && turn.judgement?.fault;
    const standIn = fault ? html("code", {}, fault) : html("em", {}, text === null ? "withheld" : "no words");
    return html(
      "div", { class: `utterance ${speaker}${fault ? " malformed" : ""}` },
      html("p", {}, ...(text ? this.markUp(letters, 0, letters.length, spans, turn) : [standIn])),
      html(
        "div", { class: "labels" },
        act ? html("b", {}, act) : "", ...labels.filter(Boolean).map((label) => html("span", {}, label)), ...wordless,
      ),
      speaker === "user" && turn.heard ? this.heardNode(turn) : "",
    );
  }

  heardNode(turn) {
    const letters = Array.from(turn.heard.text);
    const spans = turn.heard.changed.map((span) => ({ ...span, misheard: true }));
    return html(
      "div", { class: "heard" },
      html("b", {}, turn.user.author ? "Template heard as" : "Heard as"),
      html("span", {}, ...this.markUp(letters, 0, letters.length, spans, turn)),
    );
  }

  // The letters from start to end, taking from the sorted spans those that begin there. Spans may nest.
  markUp(letters, start, end, spans, turn) {
    const nodes = [];
    let cursor = start;
    while (spans.length && spans[0].start < end) {
      const span = spans.shift();
      const [from, to] = [Math.max(span.start, cursor), Math.min(span.end, end)];
      const inner = this.markUp(letters, from, to, spans, turn);
      const [tag, attributes] = span.misheard ? ["mark", {}] : ["span", { class: "value" }];
      nodes.push(
        letters.slice(cursor, from).join(""),
        span.role ? this.mentionNode(span, turn, inner) : html(tag, attributes, ...inner),
      );
      cursor = Math.max(cursor, to);
    }
    return [...nodes, letters.slice(cursor, end).join("")];
  }

  mentionNode(mention, turn, children) {
    const node = html("span", { class: `mention ${toneOf(mention)}`, tabindex: 0 }, ...children);
    this.mentionNodes.set(node, mention);
    node.onpointerover = node.onfocus = (event) => {
      event.stopPropagation();
      this.lightMention(mention, turn, node);
    };
    node.onpointerout = node.onblur = () => this.light([], []);
    return node;
  }

  lightMention(mention, turn, node) {
    if (!this.staged) return this.light([], this.mentionsOf([...mention.objects, ...mention.candidates]).concat(node));
    // Words may reach back to objects that only the earlier view shows.
    const holds = (id) => mention.objects.every((meant) => viewOf(id).objects.some((seen) => seen.id === meant));
    this.show([turn.view, ...this.dialog.views].find(holds) ?? turn.view);
    const meantTone = roleTone(mention);
    this.light([...mention.candidates.map((id) => [id, "ambiguous"]), ...mention.objects.map((id) => [id, meantTone])], [node]);
    this.caption.replaceChildren(
      html("b", {}, `${mention.role} ${numbers(mention.objects)}`),
      mention.kind ? ` · by ${mention.kind.replace("_", " ")}` : "",
      mention.candidates.length ? ` · the words fit ${numbers(mention.candidates)}` : "",
      this.view.id === turn.view ? "" : " · out of sight, shown in the other view",
    );
  }

  mentionsOf(ids) {
    return [...this.mentionNodes].filter(([, mention]) => mention.objects.some((id) => ids.includes(id))).map(([node]) => node);
  }

  lightObject(seen) {
    this.light([[seen.id, "target"]], this.mentionsOf([seen.id]));
    const [[, noun] = ["", seen.item], ...attributes] = items[this.dialog.domain]?.[seen.item] ?? [];
    this.caption.replaceChildren(
      html("b", {}, `#${seen.id} ${noun}`),
      ...attributes.map(([slot, value]) => ` · ${slot} ${value}`),
    );
  }

  light(tonesById, mentionNodes) {
    for (const node of this.mentionNodes.keys()) node.classList.toggle("lit", mentionNodes.includes(node));
    if (!this.staged) return;
    const tones = new Map(tonesById);
    for (const [id, box] of this.boxes) {
      box.classList.remove("lit", "target", "anchor", "ambiguous");
      if (tones.has(id)) box.classList.add("lit", tones.get(id));
    }
    const lit = this.view.objects.filter((seen) => tones.has(seen.id));
    this.holes.replaceChildren(...lit.map((seen) => svg("rect", { ...seen.box, fill: "black" })));
    const notes = [this.view.id, this.view.store, `${this.view.objects.length} objects`];
    if (!pictures.has(this.view.id)) notes.push("no picture");
    this.caption.replaceChildren(notes.filter(Boolean).join(" · "));
  }

  show(viewId) {
    if (!this.staged || this.view?.id === viewId) return;
    const { width, height, objects } = (this.view = viewOf(viewId));
    const spoken = new Set([...this.mentionNodes.values()].flatMap((mention) => mention.objects));
    const fontSize = width / 64;
    // Small boxes go last, so that the pointer can reach them.
    const largestFirst = objects.toSorted((a, b) => b.box.width * b.box.height - a.box.width * a.box.height);
    this.boxes = new Map(largestFirst.map((seen) => {
      const label = { x: seen.box.x + fontSize / 4, y: seen.box.y + fontSize, "font-size": fontSize };
      const box = svg(
        "g", { class: spoken.has(seen.id) ? "box spoken" : "box", "data-object": seen.id },
        svg("rect", seen.box),
        svg("text", label, String(seen.id)),
      );
      box.onpointerenter = () => this.lightObject(seen);
      box.onpointerleave = () => this.light([], []);
      return [seen.id, box];
    }));
    this.holes = svg("g", {});
    const maskId = `shade-${this.dialog.id}`;
    // The original lies over the page's own smaller copy, and leaves if the page was moved away from it.
    const images = pictureSources(viewId).map((href) => svg("image", { href, width, height, preserveAspectRatio: "none" }));
    for (const image of images) image.onerror = () => image.remove();
    this.stage.replaceChildren(
      ...images,
      svg("mask", { id: maskId }, svg("rect", { width, height, fill: "white" }), this.holes),
      svg("rect", { class: "shade", width, height, mask: `url(#${maskId})` }),
      ...this.boxes.values(),
    );
    build(this.stage, { class: images.length ? "stage" : "stage blank", viewBox: `0 0 ${width} ${height}`, "aria-label": viewId }, []);
    this.tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", this.dialog.views[index] === viewId));
    this.light([], []);
  }
}
