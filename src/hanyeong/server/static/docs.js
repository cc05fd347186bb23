// Lays out the server's own OpenAPI schema, with a box in which to try each route.

import { $, element } from "./dom.js";

const api = await (await fetch("openapi.json")).json();
const resolve = (schema) => api.components.schemas[schema.$ref?.split("/").pop()] ?? schema;
const json = (part) => part?.content["application/json"].schema;

function typeOf(reference) {
  const schema = resolve(reference);
  if (schema.anyOf) return schema.anyOf.filter((s) => s.type !== "null").map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.items) return `[${typeOf(schema.items)}]`;
  if (schema.properties) return `{${Object.keys(schema.properties).join(", ")}}`;
  const most = schema.maximum ?? schema.maxLength ?? schema.maxProperties;
  return most ? `${schema.type}, up to ${most.toLocaleString("en")}` : schema.type;
}

function table(title, rows) {
  const cells = rows.flatMap(([term, ...meaning]) => [
    element("dt", {}, term),
    element("dd", {}, ...meaning),
  ]);
  return rows.length ? [element("h3", {}, title), element("dl", {}, ...cells)] : [];
}

function fields(reference) {
  const { properties, required = [] } = resolve(reference);
  return Object.entries(properties).map(([name, field]) => {
    const notes = [typeOf(field), required.includes(name) && "required"];
    if (["string", "number"].includes(typeof field.default) && field.default !== "") {
      notes.push(`default ${field.default}`);
    }
    const type = element("span", { className: "quiet" }, notes.filter(Boolean).join(" · "));
    return [name, field.description ?? "", type];
  });
}

function trial(path, method, example) {
  const value = JSON.stringify(example, null, 2) ?? "";
  const box = element("textarea", { value, rows: value.split("\n").length, hidden: !example });
  box.setAttribute("aria-label", `The body for ${path}`);
  const shown = element("pre", { tabIndex: 0 });
  const onclick = async () => {
    const post = { method, headers: { "Content-Type": "application/json" }, body: box.value };
    try {
      const response = await fetch(`.${path}`, example ? post : {});
      shown.textContent = `${response.status} ${response.statusText}\n${await response.text()}`;
    } catch (error) {
      shown.textContent = error.message;
    }
  };
  return [element("h3", {}, "Try it"), box, element("button", { onclick }, "Send"), shown];
}

function section(path, method, { description, requestBody, responses }) {
  const { 200: success, ...refusals } = responses;
  const [request, reply] = [json(requestBody), json(success)];
  return element(
    "section",
    { className: "card", id: path.slice(1) },
    element("h2", {}, element("span", {}, method.toUpperCase()), path),
    element("p", {}, description),
    ...table("Request, as JSON or a form", request ? fields(request) : []),
    ...table(reply.items ? "Reply, a list of" : "Reply", fields(reply.items ?? reply)),
    ...table(
      'Errors, each as {"error": "…"}',
      Object.entries(refusals).map(([status, { description }]) => [status, description]),
    ),
    ...trial(path, method, request?.examples[0]),
  );
}

$("summary").textContent = api.info.summary;
for (const [path, methods] of Object.entries(api.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    $("routes").append(section(path, method, operation));
  }
}
