// What the user has typed and chosen, and what the server offers. A reload or Back keeps the first.

import { $, store, stored } from "./dom.js";

export const state = {
  text: "",
  source: "ko",
  detects: true, // the direction follows the text
  style: "any",
  inside: false, // the attention view is open
  earlier: [], // { text, source, replacedBy } for each text that Swap or Clear took from the box
  ...JSON.parse(stored("sessionStorage", "page")),
};

export const info = { models: [], fileFormats: [] }; // the reply of /info, once it has come

export function save() {
  Object.assign(state, { text: $("source").value, inside: $("inside").open });
  store("sessionStorage", "page", JSON.stringify(state));
}

/** The model that reads `source`, or else the only one. Undefined until the server has answered. */
export function model(source = state.source) {
  return info.models.find((each) => each.source === source) ?? info.models[0];
}

/** The fields that every request has. */
export function fieldsFor({ source, target, styles }) {
  const style = styles.includes(state.style) ? state.style : "";
  return { source, target, style, api_key: $("key").value.trim() };
}
