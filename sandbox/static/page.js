// The frame: who you are, where you are, and the tour.

import { drafts, drawBlocks } from "./blocks.js";
import { avatar, composer, drawMessages, stayAtEnd } from "./messages.js";
import { act, become, channels, encoded, follow, h, humans, nameOf, refill, session } from "./session.js";
import { mrkdwn, words } from "./text.js";

const $ = (selector) => document.querySelector(selector);
// `place` is a channel's id, "home" or "messages".
const at = { place: null, thread: null, errors: {}, read: {}, pointedAt: null };

const channel = () =>
  session.state.channels.find(({ id }) => id === (at.place === "messages" ? session.state.direct : at.place));

const busy = (work) => async ({ currentTarget: button }) => {
  button.disabled = true;
  await work();
  button.disabled = false;
};

function go(place, thread = null) {
  if (place !== at.place) Object.assign($("#main .scroll"), { scrollTop: 0, atEnd: true });
  if (thread !== at.thread) Object.assign($("#thread .scroll"), { scrollTop: 0, atEnd: true });
  Object.assign(at, { place, thread });
  if (place === "home") act("home");
  draw();
}

function reveal(ts) {
  const home = session.state.channels.find(({ messages }) => messages.some((message) => message.ts === ts));
  if (!home) return;
  go(home.id === session.state.direct ? "messages" : home.id, home.messages.find((one) => one.ts === ts).thread_ts);
  const node = [...document.querySelectorAll("article")].findLast((article) => article.ts === ts);
  // After the list has settled at its end.
  requestAnimationFrame(() => {
    node.scrollIntoView({ block: "start" });
    node.querySelector(".pointed")?.scrollIntoView({ block: "nearest" });
  });
  node.animate({ background: ["#fff3c4", "transparent"] }, 1500);
}

function linkedMessage({ hostname, pathname }) {
  const found = ["127.0.0.1", "localhost"].includes(hostname) && pathname.match(/^\/archives\/\w+\/p(\d+)(\d{6})$/);
  return found && `${found[1]}.${found[2]}`;
}

async function send(what, thread = null, to = channel() ?? channels()[0]) {
  const sent = await act("send", { channel: to.id, thread, ...what });
  // An answer to a file comes in its thread, so that is opened at once.
  if (sent?.ts && !thread && (what.files?.length || what.samples)) go(to.id, sent.ts);
  if (sent) Object.assign($(thread ? "#thread .scroll" : "#main .scroll"), { scrollTop: 1e9, atEnd: true });
  return sent;
}

function drawTop() {
  const { state, me, offline } = session;
  const person = (id) =>
    h("button", { ariaPressed: id === me, onclick: () => (become(id), at.place === "home" && act("home")) },
      avatar(id), h("span", null, h("b", null, nameOf(id).split(" ")[0]), h("small", null, state.users[id].title)));
  refill($("#people"), [me, state.users], () => [h("span.wide", null, "You are"), humans().map(person)]);
  const trouble = offline
    ? "The sandbox has stopped. This page carries on when it is started again."
    : !state.connected
      ? "Waiting for the app to connect…"
      : state.refused.length > 0 && `Slack would have refused a call from the app. ${state.refused.at(-1)}`;
  Object.assign($("#status"), { hidden: !trouble, textContent: trouble });
}

function drawSide() {
  const { state } = session;
  const direct = state.channels.find(({ id }) => id === state.direct).messages.length;
  if (at.place === "messages") at.read[state.me] = direct;
  const unread = direct - (at.read[state.me] ??= direct);
  const item = (place, ...label) => h("button", { ariaCurrent: at.place === place, onclick: () => go(place) }, label);
  refill($("#places"), [at.place, unread, channels().map(({ id }) => id)], () => [
    channels().map(({ id, name }) => item(id, `# ${name}`)),
    item("home", avatar(state.bot), "Home"),
    item("messages", avatar(state.bot), "Messages", unread > 0 && h("span.count", null, `${unread}`)),
  ]);
  const sample = (name) =>
    h("li", null, sampleLink(name), h("button", { ariaLabel: `Drop ${name}`, onclick: () => send({ samples: [name] }, null, channels()[0]) }, "Drop"));
  $("#samples").hidden = !state.samples.length;
  refill($("#samples"), state.samples, () => [h("summary", null, "Sample files"), h("ul", null, state.samples.map(sample))]);
}

const sampleLink = (name) => h("a", { href: `/page/samples/${encodeURIComponent(name)}`, target: "_blank" }, name);

function drawMain() {
  const { state } = session;
  const [header, list, footer] = $("#main").children;
  const shown = channel();
  const inChannel = shown && at.place !== "messages";
  refill(header, [at.place, shown?.members], () =>
    inChannel
      ? [h("h1", null, `# ${shown.name}`), h("small", null, `${shown.members} members`)]
      : [h("h1", null, nameOf(state.bot)), h("small", null, at.place === "home" ? "Home" : "Messages")]);
  refill(footer, [at.place], () => inChannel && composer(`Message #${shown.name}, or type /`, state.commands, send));
  list.classList.toggle("home", !shown);
  refill(list, [at.place, !shown && state.home], () => !shown && state.home && drawBlocks(state.home));
  if (!shown) return (list.atEnd = false);
  const outside = (message) => (message.thread_ts ?? message.ts) === message.ts || message.subtype === "thread_broadcast";
  drawMessages(list, shown.messages.filter(outside), shown.messages, (ts) => go(at.place, ts));
}

function drawThread() {
  const [header, list, footer] = $("#thread").children;
  const messages = channel()?.messages.filter((message) => (message.thread_ts ?? message.ts) === at.thread) ?? [];
  $("#thread").hidden = !messages.length;
  refill(header, [], () => [h("h1", null, "Thread"), h("button.close", { ariaLabel: "Close thread", onclick: () => go(at.place) }, "×")]);
  refill(footer, [at.thread], () => at.place !== "messages" && composer("Reply…", [], (what) => send(what, at.thread)));
  drawMessages(list, messages, []);
}

function drawModal() {
  const dialog = $("#modal");
  const view = session.state.modals.at(-1);
  if (!view) return dialog.close();
  const close = () => act("close", { screen: view.id });
  const submit = busy(async () => {
    const answer = await act("submit", { screen: view.id, entered: drafts[view.id] });
    at.errors[view.hash] = answer?.errors;
    draw();
    dialog.querySelector(".wrong")?.scrollIntoView({ block: "nearest" });
  });
  const example = busy(() => (delete drafts[view.id], act("example")));
  const labels = view.blocks.map((block) => block.label?.text);
  const hasExample = session.state.tour?.step?.fill.some((label) => labels.includes(label));
  const scrolled = dialog.viewId === view.id ? dialog.querySelector(".scroll").scrollTop : 0;
  refill(dialog, [view, at.errors[view.hash], hasExample], () => [
    h("header", null, h("h2", null, words(view.title)), h("button.close", { ariaLabel: "Close", onclick: close }, "×")),
    hasExample && h("p.example", null, "On the tour? ", h("button.button", { onclick: example }, "Fill in the example")),
    h(".scroll", null, drawBlocks(view, at.errors[view.hash])),
    h("footer", null,
      h("button.button", { onclick: close }, words(view.close) ?? (view.submit ? "Cancel" : "Close")),
      view.submit && h("button.button.primary", { onclick: submit }, words(view.submit))),
  ]);
  Object.assign(dialog, { viewId: view.id, oncancel: (event) => (event.preventDefault(), close()) });
  dialog.dataset.hash = view.hash;
  if (!dialog.open) dialog.showModal();
  if (!dialog.contains(document.activeElement) || document.activeElement.matches(".close:not(:hover)")) {
    (dialog.querySelector(".wrong .field, [autofocus]") ?? dialog.querySelector(".field, footer button")).focus({ preventScroll: true });
  }
  dialog.querySelector(".scroll").scrollTop = scrolled;
}

/** Does the step as its person or, where it is a button to press, leads them to it. */
async function startStep(step) {
  become(step.person);
  if (step.press) return;
  const [first] = channels();
  const target = first.messages.find(({ ts }) => ts === step.target);
  const thread = target && (target.thread_ts ?? target.ts);
  go(first.id, thread);
  await send(step.files.length ? { samples: step.files } : { text: step.command || step.reply }, thread, first);
  // The button stays disabled while the app works, so that an eager second press sends nothing twice.
  await new Promise((resolve) => setTimeout(resolve, 4000));
}

function drawStep(step) {
  const who = nameOf(step.person).split(" ")[0];
  const start = step.press
    ? session.me !== step.person ? `Switch to ${who}` : step.target && "Show me the button"
    : `${step.files.length ? "Drop it" : "Send it"} as ${who}`;
  const begin = busy(() => (step.press && session.me === step.person ? reveal(step.target) : startStep(step)));
  const next = busy(() => act("next"));
  if (step.result) {
    return [h("h2", null, "✓ ", step.title), h("p", null, mrkdwn(step.then)), h(".row", null, h("button.button.primary", { onclick: next }, "Next"))];
  }
  return [
    h("h2", null, step.title),
    h("p", null, mrkdwn(step.text)),
    step.files.map((name) => h("p", null, sampleLink(name))),
    (step.command || step.reply) && h("p", null, h("code", null, step.command || step.reply)),
    h(".row", null, start && h("button.button.primary", { onclick: begin }, start), h("button.skip", { onclick: next }, "Skip")),
  ];
}

function drawTour() {
  const { tour } = session.state;
  $("#guide").hidden = !tour;
  if (!tour) return;
  const { step, chapter, chapters } = tour;
  async function open(number) {
    $("#tour").ariaBusy = $("#tour").inert = true;
    if (!(await act("chapter", { number }))) $("#tour select").selectedIndex = chapter;
    $("#tour").ariaBusy = $("#tour").inert = false;
  }
  const listed = chapters.map((title, number) => h("option", { selected: number === chapter }, `${number + 1}. ${title}`));
  refill($("#tour"), [tour, step?.press && session.me], () => [
    h("select", { ariaLabel: "Chapter", onchange: (event) => open(event.target.selectedIndex) }, listed),
    h("small", null, step ? `Step ${tour.at + 1} of ${tour.of}` : "Chapter done"),
    step
      ? drawStep(step)
      : chapter + 1 < chapters.length
        ? h(".row", null, h("button.button.primary", { onclick: () => open(chapter + 1) }, "Next chapter"))
        : h("p", null, "That was the tour. Now drop a file of your own."),
  ]);
  pointAt(step);
}

/** Brings the step's button or its result into view, once, and marks the button. */
function pointAt(step) {
  const ts = step?.person === session.me ? (step.result ?? step.target) : null;
  const key = `${ts} ${step?.title} ${step?.result}`;
  if (key !== at.pointedAt) {
    at.pointedAt = key;
    if (ts) reveal(ts);
  }
  for (const button of document.querySelectorAll("article .button, article .menu button")) {
    const wanted = !step?.result && button.closest("article").ts === ts;
    const labels = [button, ...(button.nextSibling?.popover ? button.nextSibling.children : [])].map((one) => one.textContent);
    button.classList.toggle("pointed", wanted && labels.includes(step.press));
  }
}

function draw() {
  // The state on hand is still the last person's for a moment after a switch.
  if (session.state.me !== session.me) return;
  if (!at.place) return (go(channels()[0]?.id ?? "messages"), reveal(linkedMessage(location)));
  for (const part of [drawTop, drawSide, drawMain, drawThread, drawModal, drawTour]) part();
}

document.addEventListener("click", (event) => {
  const ts = linkedMessage(event.target.closest("a") ?? {});
  if (!ts) return;
  event.preventDefault();
  reveal(ts);
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const files = await encoded(event.dataTransfer.files);
  const to = channels().find(({ id }) => id === at.place) ?? channels()[0];
  if (files.length) send({ files }, event.target.closest("#thread .composer") && at.thread, to);
});

document.querySelectorAll(".pane .scroll").forEach(stayAtEnd);
follow(draw);
