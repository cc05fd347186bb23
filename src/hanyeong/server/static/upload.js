// Translates a file that is chosen, or dropped anywhere on the page.

import { Asker } from "./asker.js";
import { $, write, writeList } from "./dom.js";
import { fieldsFor, info, model } from "./state.js";
import { say, sayFailure, sayWarning } from "./words.js";

let files = [];
let chosen = null; // the model; typing in the box must not change it

export const upload = new Asker("translate_file", question, showUpload, (fields) => {
  const body = new FormData();
  for (const entry of Object.entries({ ...fields, file: files[0] })) body.append(...entry);
  return { method: "POST", body };
});

function refusal() {
  if (files.length > 1) return say("oneFile");
  return files[0]?.size > info.uploadLimit ? say("largeFile", info.uploadLimit / 1e6) : "";
}

function question() {
  return chosen && !refusal() ? fieldsFor(chosen) : null;
}

export function showUpload() {
  const { answer, failure } = upload;
  const problem = refusal() || sayFailure(failure);
  if (failure?.code?.startsWith("key-")) $("key-row").hidden = false;
  $("upload").hidden = !model();
  $("file").accept = info.fileFormats.join();
  write($("formats"), info.fileFormats.join(" "));
  $("uploaded").hidden = !chosen;
  if (!chosen) return;
  const [name, direction] = [files[0].name, `${say(chosen.source)} → ${say(chosen.target)}`];
  const status = answer ? say("fileDone") : !problem && say("fileBusy");
  write($("file-status"), [name, direction, status].filter(Boolean).join(" · "));
  write($("file-error"), problem);
  writeList($("file-warnings"), answer?.warnings?.map(sayWarning));
  $("file-retry").hidden = !failure && !upload.slow;
  $("reverse").hidden = info.models.length < 2;
  write($("reverse"), say(`into-${chosen.source}`));
  $("download").hidden = !answer;
  // Behind a proxy, the server may not know its own address.
  if (answer) $("download").href = `download_file/${answer.translatedFileUrl.split("/").pop()}`;
}

function translate(given, by = model()) {
  if (!given.length || !by) return;
  [files, chosen] = [[...given], by];
  $("file").value = ""; // so that the same file can be chosen again
  upload.reset();
  showUpload();
  $("uploaded").scrollIntoView({ block: "nearest" });
}

$("choose-file").onclick = () => $("file").click();
$("file").onchange = () => translate($("file").files);
$("file-retry").onclick = () => translate(files, chosen);
$("reverse").onclick = () => translate(files, model(chosen.target));

// Left to itself, a browser opens a dropped file in place of the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") translate(event.dataTransfer.files);
  });
}
