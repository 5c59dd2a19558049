// Slack's three kinds of text: plain, mrkdwn and rich.

import { h, nameOf } from "./session.js";

const EMOJI = {
  white_check_mark: "✅", heavy_check_mark: "✔️", ballot_box_with_check: "☑️", x: "❌", no_entry: "⛔",
  no_entry_sign: "🚫", warning: "⚠️", eyes: "👀", question: "❓", grey_question: "❔", exclamation: "❗",
  hourglass: "⌛", hourglass_flowing_sand: "⏳", double_vertical_bar: "⏸️", pause_button: "⏸️", brain: "🧠",
  memo: "📝", pushpin: "📌", bulb: "💡", lock: "🔒", robot_face: "🤖", raised_hand: "✋", wave: "👋",
  mag: "🔍", information_source: "ℹ️", octagonal_sign: "🛑", rotating_light: "🚨", handshake: "🤝",
  "+1": "👍", red_circle: "🔴", large_green_circle: "🟢", large_yellow_circle: "🟡", speech_balloon: "💬",
};
const STYLES = { "*": "b", _: "i", "~": "s", bold: "b", italic: "i", strike: "s", code: "code" };
const INLINE = /<([^<>|]+)(?:\|([^<>]*))?>|`([^`\n]+)`|(?<![\p{L}\p{N}])([*_~])(?=\S)((?:<[^<>]*>|[^<\n])+?)(?<=\S)\4(?![\p{L}\p{N}])|:([a-z0-9_+-]+):/u;

export const emoji = (name) => (Object.hasOwn(EMOJI, name) ? EMOJI[name] : `:${name}:`);

export const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export function link(url, ...label) {
  const safe = /^(https?|mailto):/i.test(url);
  return safe ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, label) : h("span", null, label);
}

const mention = (text) => h("span.mention", null, text);

function token(target, label) {
  if ("@#".includes(target[0])) return mention(target[0] + nameOf(target.slice(1)));
  if (target.startsWith("!date")) return label;
  return target[0] === "!" ? mention(label || `@${target.slice(1)}`) : link(target, label || target);
}

function inline(text) {
  const nodes = [];
  for (let found; (found = INLINE.exec(text)); text = text.slice(found.index + found[0].length)) {
    const [, target, label, code, mark, marked, name] = found;
    nodes.push(unescaped(text.slice(0, found.index)));
    if (target) nodes.push(token(unescaped(target), unescaped(label ?? "")));
    else if (code) nodes.push(h("code", null, unescaped(code)));
    else nodes.push(mark ? h(STYLES[mark], null, inline(marked)) : emoji(name));
  }
  return [...nodes, unescaped(text)];
}

function quoted(text) {
  return text
    .split(/((?:^(?:>|&gt;).*\n?)+)/m)
    .map((part, at) => (at % 2 ? h("blockquote", null, inline(part.replace(/^(>|&gt;) ?/gm, ""))) : inline(part)));
}

export function mrkdwn(text) {
  const parts = text.split(/```\n?([^]*?)```\n?/);
  return h("span.words", null, parts.map((part, at) => (at % 2 ? h("pre", null, unescaped(part)) : quoted(part))));
}

export function words(text) {
  if (!text) return null;
  if (text.type === "mrkdwn") return mrkdwn(text.text);
  const shown = text.emoji === false ? text.text : text.text.replace(/:([a-z0-9_+-]+):/g, (_, name) => emoji(name));
  return h("span.words", null, shown);
}

const RICH = {
  rich_text: (node) => h(".words", null, node.elements.map(rich)),
  rich_text_section: (node) => h("div", null, node.elements.map(rich)),
  rich_text_quote: (node) => h("blockquote", null, node.elements.map(rich)),
  rich_text_preformatted: (node) => h("pre", null, node.elements.map(rich)),
  rich_text_list: (node) => h(node.style === "ordered" ? "ol" : "ul", null, node.elements.map((item) => h("li", null, rich(item)))),
  raw_text: (node) => node.text,
  text: (node) => node.text,
  link: (node) => link(node.url, node.text ?? node.url),
  user: (node) => token(`@${node.user_id}`),
  channel: (node) => token(`#${node.channel_id}`),
  broadcast: (node) => token(`!${node.range}`),
  emoji: (node) => emoji(node.name),
};

export function rich(node) {
  const styles = Object.keys(node.style ?? {}).filter((style) => node.style[style] && STYLES[style]);
  return styles.reduce((inner, style) => h(STYLES[style], null, inner), RICH[node.type](node));
}
