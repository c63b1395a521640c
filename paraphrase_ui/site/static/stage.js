// The picture: its zoom, the marks on its objects, and close-ups of them.

import { byId, element, task } from "./desk.js";

const MOST_ZOOM = 8;
const ZOOM_STEP = 1.5;
const DRAG_PIXELS = 5;
const REACH_PIXELS = 8; // on the screen, around an object's box

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const boxOf = ({ left, top, width, height }) => [left, top, left + width, top + height];
const stripsOf = (seen) => seen.shape ?? [boxOf(seen)];
const shapeOf = (seen) => stripsOf(seen).map(([left, top, right, bottom]) => `M${left} ${top}H${right}V${bottom}H${left}z`).join("");
const distance = ({ x, y }, [left, top, right, bottom]) => Math.hypot(x - clamp(x, left, right), y - clamp(y, top, bottom));
const find = (view, id) => view.objects.find((seen) => seen.id === id);
export const centre = (seen) => ({ x: seen.left + seen.width / 2, y: seen.top + seen.height / 2 });

function picture(view) {
  if (!view.pictured) return svg("g", {});
  const href = `${task.address}/pictures/${task.views.indexOf(view)}`;
  return svg("image", { href, width: view.width, height: view.height });
}

function outline(seen, tone) {
  const box = { x: seen.left - 2, y: seen.top - 2, width: seen.width + 4, height: seen.height + 4 };
  return svg("rect", { ...box, rx: 3, class: `outline ${tone}`, "data-object": seen.id });
}

export class Stage {
  // With `onPick`, objects can be clicked. Without it, all but the marked ones are dimmed.
  constructor(onPick) {
    this.node = byId("stage");
    this.onPick = onPick;
    this.marks = [];
    this.node.classList.toggle("pickable", Boolean(onPick));
    byId("zoom-in").onclick = () => this.zoomBy(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoomBy(1 / ZOOM_STEP);
    byId("zoom-to").onclick = () => this.toggleZoom();
    this.node.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 300), this.pointAt(event));
    }, { passive: false });
    this.node.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      if (event.key === "+" || event.key === "=") this.zoomBy(ZOOM_STEP);
      if (event.key === "-") this.zoomBy(1 / ZOOM_STEP);
    });
    this.node.addEventListener("pointerdown", (event) => event.button === 0 && this.follow(event));
    if (onPick) {
      // A double click is one choice: its second click would let the object go again.
      this.node.onclick = (event) => {
        const seen = !this.dragged && event.detail < 2 && this.objectAt(event);
        if (seen) onPick(seen.id);
      };
      this.node.addEventListener("pointermove", (event) => this.aim(this.objectAt(event)));
      this.node.onpointerleave = () => this.aim(null);
    }
  }

  // Shows the view of a line, and offers those that came before it.
  enter(viewId) {
    this.reachable = task.views.slice(0, task.views.findIndex((view) => view.id === viewId) + 1);
    this.show(this.reachable.at(-1));
    this.look(1, this.middle);
  }

  show(view) {
    if (view !== this.view) {
      this.view = view;
      const shapes = view.objects.map((seen) => svg("path", { d: shapeOf(seen), class: "shape", "data-object": seen.id }));
      this.overlay = svg("g", {});
      this.node.replaceChildren(picture(view), ...shapes, this.overlay);
      this.node.classList.toggle("blank", !view.pictured);
      this.node.parentElement.style.aspectRatio = `${view.width} / ${view.height}`;
      this.look(1, { x: 0, y: 0 });
      this.mark(this.marks);
    }
    const tabs = this.reachable.map((each) => {
      const tab = element("button", "", each === this.reachable.at(-1) ? "Where they are now" : "Earlier view");
      tab.setAttribute("aria-pressed", each === view);
      tab.onclick = () => this.show(each);
      return tab;
    });
    byId("views").replaceChildren(...(tabs.length > 1 ? tabs : []));
  }

  showOtherView() {
    this.show(this.reachable[(this.reachable.indexOf(this.view) + 1) % this.reachable.length]);
  }

  // Each mark is an object's id and a tone.
  mark(marks) {
    this.marks = marks;
    const inView = marks.map(({ id, tone }) => ({ seen: find(this.view, id), tone })).filter(({ seen }) => seen);
    this.marked = inView.map(({ seen }) => seen);
    this.overlay.replaceChildren(...inView.map(({ seen, tone }) => outline(seen, tone)));
    if (!this.onPick && inView.length) {
      const holes = [...new Set(this.marked)].map(shapeOf).join("");
      const whole = `M0 0H${this.view.width}V${this.view.height}H0z`;
      this.overlay.prepend(svg("path", { d: whole + holes, class: "shade", "fill-rule": "evenodd" }));
    }
    this.labelZoom();
  }

  // Each group is a caption, a tone and the ids of its objects.
  showCloseups(groups, otherwise) {
    const figures = groups.map(({ text, tone, objects }) => {
      const views = objects.map((id) => this.reachable.findLast((view) => find(view, id)));
      const crops = objects.flatMap((id, number) => (views[number] ? [closeup(views[number], id, tone)] : []));
      const earlier = views.some((view) => view !== this.reachable.at(-1)) ? "(earlier view) " : "";
      const figure = element("figure", tone, element("div", "crops", ...crops), element("figcaption", "", earlier + text));
      figure.title = text;
      figure.style.setProperty("--crops", crops.length);
      return figure;
    });
    byId("closeups").replaceChildren(...(figures.length ? figures : [element("p", "", otherwise)]));
  }

  // A small picture of an object, from the latest view that shows it.
  thumbnail(id) {
    const view = this.reachable.findLast((each) => find(each, id));
    return view ? closeup(view, id, "target") : "";
  }

  look(zoom, { x, y }) {
    this.zoom = clamp(zoom, 1, MOST_ZOOM);
    const [width, height] = [this.view.width / this.zoom, this.view.height / this.zoom];
    this.middle = {
      x: clamp(x, width / 2, this.view.width - width / 2),
      y: clamp(y, height / 2, this.view.height - height / 2),
    };
    this.node.setAttribute("viewBox", `${this.middle.x - width / 2} ${this.middle.y - height / 2} ${width} ${height}`);
    this.node.classList.toggle("zoomed", this.zoom > 1);
    this.labelZoom();
  }

  labelZoom() {
    byId("zoom-to").textContent = this.zoom > 1 ? "Whole picture" : "Zoom to items";
    byId("zoom-to").disabled = this.zoom === 1 && !this.marked?.length;
  }

  zoomBy(factor, fixed = this.middle) {
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const toward = (axis) => fixed[axis] + ((this.middle[axis] - fixed[axis]) * this.zoom) / zoom;
    this.look(zoom, { x: toward("x"), y: toward("y") });
  }

  toggleZoom() {
    if (this.zoom > 1 || !this.marked.length) return this.look(1, this.middle);
    const extent = (start, size) => [
      Math.min(...this.marked.map((seen) => seen[start])),
      Math.max(...this.marked.map((seen) => seen[start] + seen[size])),
    ];
    const [[left, right], [top, bottom]] = [extent("left", "width"), extent("top", "height")];
    const fit = Math.min(this.view.width / (right - left), this.view.height / (bottom - top));
    this.look(clamp(0.8 * fit, 1.1, 4), { x: (left + right) / 2, y: (top + bottom) / 2 });
  }

  pointAt(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.node.getScreenCTM().inverse());
  }

  // Of the objects whose box is under the pointer or just beside it, the one with the nearest outline, since one
  // can see through a chair. Where only boxes are known and they overlap, it is the smallest.
  objectAt(event) {
    const [point, reach] = [this.pointAt(event), REACH_PIXELS / this.node.getScreenCTM().a];
    const near = this.view.objects.filter((seen) => distance(point, boxOf(seen)) <= reach).map((seen) => {
      const gap = stripsOf(seen).reduce((least, strip) => Math.min(least, distance(point, strip)), Infinity);
      return { seen, gap, area: seen.width * seen.height };
    });
    return near.sort((a, b) => a.gap - b.gap || a.area - b.area)[0]?.seen;
  }

  // Lights up the object that a click would choose.
  aim(seen) {
    this.node.querySelector(".aimed")?.classList.remove("aimed");
    if (seen) this.node.querySelector(`.shape[data-object="${seen.id}"]`).classList.add("aimed");
  }

  // A press moves a zoomed picture if it is dragged, and is then no click.
  follow(press) {
    const grabbed = this.pointAt(press);
    this.dragged = false;
    this.node.setPointerCapture(press.pointerId);
    this.node.onpointermove = (move) => {
      this.dragged ||= this.zoom > 1 && Math.hypot(move.clientX - press.clientX, move.clientY - press.clientY) > DRAG_PIXELS;
      const at = this.pointAt(move);
      if (this.dragged) this.look(this.zoom, { x: this.middle.x + grabbed.x - at.x, y: this.middle.y + grabbed.y - at.y });
    };
    this.node.onlostpointercapture = () => (this.node.onpointermove = null);
  }
}

function closeup(view, id, tone) {
  const seen = find(view, id);
  const side = Math.min(1.2 * Math.max(seen.width, seen.height, 40), view.width);
  const { x, y } = centre(seen);
  const corner = (middle, size) => clamp(middle - side / 2, 0, Math.max(size - side, 0));
  const viewBox = `${corner(x, view.width)} ${corner(y, view.height)} ${side} ${side}`;
  return svg("svg", { viewBox, "aria-hidden": true }, picture(view), outline(seen, tone));
}
