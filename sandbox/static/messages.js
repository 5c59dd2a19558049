// Messages, and the box in which they are written.

import { confirmed, drawBlocks } from "./blocks.js";
import { act, encoded, h, humans, nameOf, refill, session } from "./session.js";
import { emoji, mrkdwn, unescaped } from "./text.js";

const plain = (text) => ({ type: "plain_text", text });
const DELETE = { title: plain("Delete message"), text: plain("This cannot be undone."), confirm: plain("Delete"), deny: plain("Cancel"), style: "danger" };

export function avatar(user) {
  if (user === session.state.bot) return h("img.avatar", { src: "/static/icon.svg", alt: "" });
  return h(`span.avatar.colour-${humans().indexOf(user) % 4}`, { ariaHidden: true }, nameOf(user)[0]);
}

function fileCard({ id, name, title, mode, mimetype, filetype, size }) {
  if (mode === "tombstone") return h("p.hint", null, "This file was deleted.");
  const address = { href: `/page/files/${id}`, target: "_blank" };
  if (/^image\/(png|jpeg|gif)$/.test(mimetype)) return h("figure", null, h("a", address, h("img", { src: address.href, alt: title })));
  return h("a.file", address,
    h("span.kind", null, filetype.slice(0, 4).toUpperCase()),
    h("span", null, h("b", null, name), h("small", null, `${Math.ceil(size / 1024)} kB`)));
}

function edit(message, node) {
  const box = h("textarea.field", { value: unescaped(message.text), ariaLabel: "Edit message" });
  const before = node.querySelector(".body");
  const cancel = () => editor.replaceWith(before);
  const save = () => box.value.trim() && (cancel(), act("edit", { ts: message.ts, text: box.value }));
  const editor = h("div", null, box,
    h(".actions", null, h("button.button", { onclick: cancel }, "Cancel"), h("button.button.primary", { onclick: save }, "Save")));
  before?.replaceWith(editor);
  box.focus();
}

function drawMessage(message, node, replies, openThread) {
  const mine = message.user === session.me && message.subtype !== "channel_join";
  const time = new Date(message.ts * 1000).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  const open = () => openThread(message.thread_ts ?? message.ts);
  const remove = async () => (await confirmed(DELETE)) && act("delete", { ts: message.ts });
  return [
    message.private && h("p.only-you", null, "Only visible to you"),
    avatar(message.user),
    h(".content", null,
      h("p", null, h("b", null, nameOf(message.user)), message.user === session.state.bot && h("span.app", null, "APP"), h("time", null, time)),
      h(".body", null, message.blocks?.length ? drawBlocks(message) : mrkdwn(message.text), message.edited && h("small", null, " (edited)")),
      message.files?.map(fileCard),
      message.reactions && h("div", null, message.reactions.map(({ name }) => h("span.reaction", { title: name }, emoji(name), " 1"))),
      openThread && replies.length > 0 &&
        h("button.replies", { onclick: open }, [...new Set(replies)].map(avatar), `${replies.length} ${replies.length > 1 ? "replies" : "reply"}`)),
    h(".tools", null,
      openThread && !message.private && h("button", { onclick: open }, "Reply in thread"),
      mine && [h("button", { onclick: () => edit(message, node) }, "Edit"), h("button", { onclick: remove }, "Delete")]),
  ];
}

/** A list follows its newest message, read from the top if it is tall, until the reader scrolls up. */
export function stayAtEnd(list) {
  const stay = () => list.atEnd && (list.scrollTop = Math.max(list.scrollTop, list.lastChild?.offsetTop ?? 0));
  let before = 0;
  list.onscroll = () => {
    if (!list.clientHeight) return;
    const near = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    const atNewest = list.scrollTop >= list.lastChild?.offsetTop - 1;
    list.atEnd = near || atNewest || (list.atEnd && list.scrollTop >= before);
    before = list.scrollTop;
  };
  new ResizeObserver(stay).observe(list);
  new MutationObserver(stay).observe(list, { childList: true, subtree: true });
  list.addEventListener("load", stay, true);
}

/** Keeps each message's node for as long as it is unchanged. */
export function drawMessages(list, messages, all, openThread) {
  const known = new Map([...list.children].map((node) => [node.ts, node]));
  const threads = Map.groupBy(all.filter((one) => one.thread_ts !== one.ts), (one) => one.thread_ts);
  const nodes = messages.map((message) => {
    const node = known.get(message.ts) ?? h(message.private ? "article.private" : "article", { ts: message.ts });
    const replies = openThread ? (threads.get(message.ts) ?? []).map((reply) => reply.user) : [];
    refill(node, [message, replies, session.me], () => drawMessage(message, node, replies, openThread));
    return node;
  });
  for (const node of known.values()) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, at) => list.children[at] === node || list.insertBefore(node, list.children[at] ?? null));
}

export function composer(placeholder, commands, send) {
  const hints = h(".suggestions");
  const suggest = () => {
    const fitting = commands.filter(({ command }) => box.value && command.startsWith(box.value));
    hints.replaceChildren(...fitting.map(({ command, usage_hint, description }) =>
      h("button", { type: "button", onclick: () => type(`${command} `) }, h("b", null, command), ` ${usage_hint ?? ""}`, h("small", null, description))));
  };
  const type = (text) => ((box.value = text), box.focus(), suggest());
  const submit = async (files = []) => {
    const typed = box.value.trim();
    if (!typed && !files.length) return;
    const text = humans().reduce((so, id) => so.replaceAll(`@${nameOf(id)}`, () => `<@${id}>`), typed);
    type("");
    if (!(await send({ text, files }))) type(typed);
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  };
  const attach = async ({ target }) => {
    const files = await encoded(target.files);
    target.value = "";
    if (files.length) submit(files);
  };
  const box = h("textarea", { placeholder, ariaLabel: placeholder, rows: 1, oninput: suggest, onkeydown });
  return h(".composer", null, hints, box,
    h(".row", null,
      h("label.attach", null, "+ Attach a file", h("input.unseen", { type: "file", multiple: true, onchange: attach })),
      h("button.button.primary", { onclick: () => submit() }, "Send")));
}
