// What the page knows, and how it talks to the sandbox.

export const session = { state: null, me: sessionStorage.getItem("me") ?? "", offline: false };

let waiting;

/** Builds an element. Strings become text nodes, so nothing that is drawn is ever parsed as HTML. */
export function h(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name || "div");
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) if (value != null) node[key] = value;
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Redraws a node only when what it shows has changed, which keeps focus, selections and open menus. */
export function refill(node, shown, build) {
  const key = JSON.stringify(shown);
  if (node.shown !== key) node.replaceChildren(...present([build()]));
  node.shown = key;
}

export async function follow(draw) {
  for (let seen = ""; ; ) {
    waiting = new AbortController();
    if (session.state?.me !== session.me) seen = "";
    try {
      const response = await fetch(`/page/state?as=${session.me}&seen=${seen}`, { signal: waiting.signal });
      session.state = await response.json();
      Object.assign(session, { me: session.state.me, offline: false });
      seen = session.state.version;
    } catch (error) {
      seen = "";
      if (error.name === "AbortError") continue;
      session.offline = true;
    }
    if (session.state) draw();
    await new Promise((resolve) => setTimeout(resolve, session.offline ? 1000 : 30));
  }
}

export function become(person) {
  if (person === session.me) return;
  session.me = person;
  sessionStorage.setItem("me", person);
  waiting.abort();
}

/** Gives the sandbox's answer, or shows the problem and gives null. */
export async function act(what, details = {}) {
  const body = JSON.stringify({ do: what, as: session.me, ...details });
  try {
    const response = await fetch("/page/act", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    if (response.ok) return await response.json();
    toast(response.status === 409 ? (await response.json()).problem : await response.text());
  } catch {
    toast("The sandbox is not running.");
  }
  return null;
}

export function toast(text) {
  const node = document.querySelector("#toast");
  node.textContent = text;
  node.togglePopover(true);
  clearTimeout(node.timer);
  node.timer = setTimeout(() => node.togglePopover(false), 6000);
}

const LARGEST_UPLOAD = 100 * 2 ** 20;

export async function encoded(files) {
  if ([...files].reduce((sum, file) => sum + file.size, 0) > LARGEST_UPLOAD) {
    toast("The sandbox takes up to 100 MB at a time.");
    return [];
  }
  const read = (file) =>
    new Promise((resolve) => {
      const reader = new FileReader();
      reader.onload = () => resolve({ name: file.name, base64: reader.result.split(",")[1] ?? "" });
      reader.onerror = () => resolve(toast(`${file.name} could not be read.`));
      reader.readAsDataURL(file);
    });
  return present(await Promise.all([...files].map(read)));
}

export const nameOf = (id) =>
  session.state.users[id]?.name ?? session.state.channels.find((channel) => channel.id === id)?.name ?? id;

export const humans = () => Object.keys(session.state.users).filter((id) => id !== session.state.bot);

export const channels = () => session.state.channels.filter((channel) => channel.id !== session.state.direct);
