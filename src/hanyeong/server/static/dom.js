export const $ = (id) => document.getElementById(id);

/** An element. Strings among its children become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Only a change is written: a rewrite loses the selection, and a screen reader repeats it. */
export function write(node, ...children) {
  const fresh = node.cloneNode();
  fresh.append(...children.filter(Boolean));
  if (!fresh.isEqualNode(node)) node.replaceChildren(...fresh.childNodes);
}

export function writeList(list, texts) {
  write(list, ...[...new Set(texts)].map((text) => element("li", {}, text)));
}

/** `labels` maps each value to its text. */
export function writeOptions(select, labels, chosen) {
  write(select, ...Object.entries(labels).map(([value, text]) => new Option(text, value)));
  if (select.value !== chosen) select.value = chosen;
}

/** A browser may forbid storage, or have no room. `where` is localStorage or sessionStorage. */
export function store(where, name, value) {
  try {
    window[where].setItem(`hanyeong-${name}`, value);
  } catch {}
}

export function stored(where, name) {
  try {
    return window[where].getItem(`hanyeong-${name}`);
  } catch {
    return null;
  }
}
