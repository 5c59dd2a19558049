// Draws Block Kit. A "screen" is the message, modal or Home tab that the blocks are on.

import { act, channels, encoded, h, humans, nameOf } from "./session.js";
import { link, rich, words } from "./text.js";

// What has been entered and not yet submitted: by screen, block and action.
export const drafts = {};

export function drawBlocks(screen, errors = {}) {
  return h(".blocks", null, screen.blocks.map((block) => BLOCKS[block.type](block, screen, errors[block.block_id])));
}

const BLOCKS = {
  header: (block) => h("h3", null, words(block.text)),
  divider: () => h("hr"),
  rich_text: rich,
  context: (block) => h(".context", null, block.elements.map((one) => (one.type === "image" ? image(one) : words(one)))),
  image: (block) => h("figure", null, block.title && h("figcaption", null, words(block.title)), image(block)),
  actions: (block, screen) => h(".actions", null, block.elements.map((one) => control(one, block, screen))),
  section: (block, screen) =>
    h(".section", null,
      h("div", null, words(block.text), block.fields && h(".fields", null, block.fields.map(words))),
      block.accessory && control(block.accessory, block, screen)),
  table(block) {
    const cell = (one, at) => h(`td.${block.column_settings?.[at]?.align ?? "left"}`, null, rich(one));
    return h(".table", null, h("table", null, block.rows.map((row) => h("tr", null, row.map(cell)))));
  },
  input: (block, screen, error) =>
    h(error ? "fieldset.wrong" : "fieldset", null,
      h("legend", null, words(block.label), block.optional && h("small", null, " (optional)")),
      control(block.element, block, screen),
      error && h("p.error", { role: "alert" }, error),
      block.hint && h("p.hint", null, words(block.hint))),
};

function image({ image_url, slack_file, alt_text }) {
  const id = slack_file && (slack_file.id ?? slack_file.url.split("/").at(-2));
  return h("img", { src: image_url ?? `/page/files/${id}`, alt: alt_text });
}

export function confirmed(question) {
  if (!question) return true;
  const dialog = document.querySelector("#confirm");
  const answer = (style, label, value) => h(`button.button.${style}`, { onclick: () => dialog.close(value) }, words(label));
  dialog.replaceChildren(
    h("header", null, h("h2", null, words(question.title))),
    h(".scroll", null, words(question.text)),
    h("footer", null, answer("plain", question.deny, "no"), answer(question.style ?? "primary", question.confirm, "yes")),
  );
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

function control(element, block, screen) {
  if (element.type === "image") return image(element);
  const [blockId, actionId] = [block.block_id, element.action_id];
  const { type, ...held } = screen.held[blockId]?.[actionId] ?? {};
  const plain = (value) => (Array.isArray(value) ? value.map(plain) : (value?.value ?? value));
  const draft = drafts[screen.id]?.[blockId] ?? {};
  const field = {
    value: actionId in draft ? draft[actionId] : plain(Object.values(held)[0]),
    label: (block.label ?? element.placeholder)?.text,
    keep: (value) => (((drafts[screen.id] ??= {})[blockId] ??= {})[actionId] = value),
    async send(value) {
      const sends = block.type !== "input" || block.dispatch_action;
      if (!sends || !(await confirmed(element.confirm))) return;
      await act("use", { screen: screen.id, block: blockId, action: actionId, value, entered: drafts[screen.id] });
    },
    set: (value) => field.send(field.keep(value)),
  };
  return CONTROLS[element.type](element, field);
}

function typed(tag, properties, element, field) {
  const oninput = (event) => field.keep(event.target.value);
  const onchange = (event) => field.set(event.target.value);
  const usual = { value: field.value ?? "", placeholder: element.placeholder?.text, ariaLabel: field.label };
  return h(`${tag}.field`, { ...usual, ...properties, oninput, onchange, autofocus: element.focus_on_load });
}

const offered = (element) =>
  (element.option_groups?.flatMap((group) => group.options) ?? element.options).map((one) => [one.value, one.text.text]);
const people = () => humans().map((id) => [id, nameOf(id)]);
const places = () => channels().map(({ id, name }) => [id, `# ${name}`]);

function select(choices, element, field) {
  const first = h("option", { value: "" }, element.placeholder?.text ?? "Select an item");
  const listed = choices.map(([value, label]) => h("option", { value, selected: value === field.value }, label));
  return h("select.field", { ariaLabel: field.label, onchange: (event) => field.set(event.target.value) }, first, listed);
}

function multiSelect(choices, element, field) {
  const node = h(".chips");
  const draw = (chosen) => {
    const set = (values) => (draw(values), field.set(values));
    const chip = ([value, label]) =>
      h("button.chip", { type: "button", title: "Remove", onclick: () => set(chosen.filter((one) => one !== value)) }, label, " ×");
    const others = choices.filter(([value]) => !chosen.includes(value));
    node.replaceChildren(
      ...choices.filter(([value]) => chosen.includes(value)).map(chip),
      select(others, element, { label: field.label, set: (value) => set([...chosen, value]) }),
    );
  };
  draw(field.value);
  return node;
}

let groups = 0;

function ticks(type, element, field) {
  const name = `group-${groups++}`;
  const tick = ({ value, text, description }) =>
    h("label.tick", null,
      h("input", { type, name, value, checked: [field.value].flat().includes(value) }),
      h("span", null, words(text), description && h("small", null, words(description))));
  const onchange = (event) => {
    const ticked = [...event.currentTarget.querySelectorAll(":checked")].map((input) => input.value);
    field.set(type === "radio" ? ticked[0] : ticked);
  };
  return h("div", { onchange }, element.options.map(tick));
}

function pressable(tag, { text, url, value }, field) {
  async function onclick(event) {
    const button = event.currentTarget;
    button.closest("[popover]")?.hidePopover();
    if (url) document.body.appendChild(link(url)).click();
    button.ariaBusy = true;
    await field.send(value);
    button.ariaBusy = false;
  }
  return h(tag, { type: "button", onclick }, words(text));
}

function overflow(element, field) {
  const menu = h(".menu", { popover: "auto" }, element.options.map((option) => pressable("button", option, field)));
  function onclick(event) {
    const { left, bottom } = event.currentTarget.getBoundingClientRect();
    menu.showPopover();
    menu.style.left = `${Math.max(8, Math.min(left, innerWidth - menu.offsetWidth - 8))}px`;
    menu.style.top = `${Math.min(bottom + 4, innerHeight - menu.offsetHeight - 8)}px`;
  }
  return h("span.overflow", null, h("button.button", { type: "button", ariaLabel: "More options", onclick }, "•••"), menu);
}

function filePicker(element, field) {
  const listed = (files) => files.map((file) => file.name).join(", ");
  const names = h("span", null, listed(field.value));
  async function onchange(event) {
    names.textContent = listed(field.keep(await encoded(event.target.files)));
  }
  const accept = element.filetypes?.map((type) => `.${type}`).join();
  const input = h("input.unseen", { type: "file", multiple: element.max_files !== 1, accept, ariaLabel: field.label, onchange });
  return h(".actions", null, h("label.button", null, "Upload file", input), names);
}

const CONTROLS = {
  button: (element, field) => pressable(`button.button.${element.style ?? "plain"}`, element, field),
  overflow,
  file_input: filePicker,
  plain_text_input: (element, field) => typed(element.multiline ? "textarea" : "input", {}, element, field),
  number_input: (element, field) => typed("input", { inputMode: "decimal" }, element, field),
  datepicker: (element, field) => typed("input", { type: "date" }, element, field),
  radio_buttons: (element, field) => ticks("radio", element, field),
  checkboxes: (element, field) => ticks("checkbox", element, field),
  static_select: (element, field) => select(offered(element), element, field),
  users_select: (element, field) => select(people(), element, field),
  conversations_select: (element, field) => select(places(), element, field),
  multi_static_select: (element, field) => multiSelect(offered(element), element, field),
  multi_users_select: (element, field) => multiSelect(people(), element, field),
  multi_conversations_select: (element, field) => multiSelect(places(), element, field),
};
