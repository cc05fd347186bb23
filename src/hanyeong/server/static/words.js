import { store, stored } from "./dom.js";

// Everything that the page says, as [English, Korean].
const WORDS = {
  tagline: ["Korean–English translation", "한영·영한 번역기"],
  otherLocale: ["한국어", "English"],
  ko: ["Korean", "한국어"],
  en: ["English", "영어"],
  from: ["Translate from", "원문 언어"],
  detect: ["Detect language", "언어 감지"],
  detected: ["{0} (auto)", "{0} (자동)"],
  text: ["Text to translate", "번역할 글"],
  "type-any": ["Type or paste Korean or English", "번역할 한국어나 영어를 입력하세요"],
  "type-ko": ["Type or paste Korean", "번역할 한국어를 입력하세요"],
  "type-en": ["Type or paste English", "번역할 영어를 입력하세요"],
  translation: ["Translation", "번역 결과"],
  swap: ["Swap the languages", "번역 방향 바꾸기"],
  oneWay: ["This server has no model for the other direction", "이 서버에는 반대 방향 모델이 없습니다"],
  clear: ["Clear", "지우기"],
  undo: ["Undo", "되돌리기"],
  retry: ["Try again", "다시 시도"],
  copy: ["Copy", "복사"],
  copied: ["Copied", "복사됨"],
  alternatives: ["Alternatives", "다른 번역"],
  unsure: ["Low confidence: check this", "신뢰도 낮음: 확인해 보세요"],
  memory: ["From the translation memory", "번역 메모리에서 가져옴"],
  key: ["API key", "API 키"],
  model: ["Model: {0}", "모델: {0}"],
  privacy: [
    "This server neither stores nor logs typed text. It holds a translated file briefly, for download.",
    "입력한 글은 서버에 저장되거나 기록되지 않습니다. 번역한 파일은 내려받을 수 있도록 잠시 보관합니다.",
  ],

  style: ["Speech level", "말투"],
  any: ["Any", "자동"],
  formal: ["Formal · 갑니다", "합쇼체 · 갑니다"],
  polite: ["Polite · 가요", "해요체 · 가요"],
  casual: ["Casual · 가", "반말 · 가"],
  plain: ["Plain · 간다", "문어체 · 간다"],

  inside: ["Subwords and attention", "서브워드와 어텐션"],
  insideHint: ["Where the model looked as it wrote", "모델이 원문의 어디를 보며 번역했는지 보여 줍니다"],
  insideEmpty: ["Type a sentence above to see it here.", "위에 문장을 입력하면 여기에 나타납니다."],
  insideLoading: ["Loading. The first time takes a few seconds.", "불러오는 중입니다. 처음에는 몇 초 걸립니다."],
  insideLong: ["This sentence is too long to show.", "문장이 너무 길어 보여 드릴 수 없습니다."],
  insideMemory: [
    "This sentence came from the translation memory, so the model did not read it.",
    "이 문장은 번역 메모리에서 가져온 것이어서 모델을 거치지 않았습니다.",
  ],
  insideMissing: [
    "This view needs PyTorch, which is not installed on this server. Translating works without it.",
    "이 화면에는 PyTorch가 필요한데 서버에 설치되어 있지 않습니다. 번역은 그대로 쓸 수 있습니다.",
  ],
  differs: [
    "This view translates the sentence again with PyTorch, which chose other words than above.",
    "이 화면은 문장을 PyTorch로 다시 번역한 결과이며, 위의 번역과 다릅니다.",
  ],
  read: ["What the model read", "모델이 읽은 서브워드"],
  written: ["What it wrote, and how surely", "모델이 쓴 서브워드와 확률"],
  choose: [
    "This is the sentence at your cursor. Choose a written piece to see where the model looked.",
    "커서가 있는 문장입니다. 모델이 쓴 서브워드를 고르면 어디를 보았는지 알 수 있습니다.",
  ],
  reading: ["For “{0}”, the model looked most at {1}.", "‘{0}’ 생성 시 가장 많이 본 곳: {1}"],
  layer: ["Layer", "레이어"],
  head: ["Head", "헤드"],
  mean: ["Mean", "평균"],

  drop: ["Drop a file here to translate it", "번역할 파일을 여기에 놓으세요"],
  chooseFile: ["Choose a file", "파일 선택"],
  fileBusy: ["Translating…", "번역 중…"],
  fileDone: ["Done", "완료"],
  download: ["Download", "내려받기"],
  "into-ko": ["Into Korean instead", "한국어로 번역하기"],
  "into-en": ["Into English instead", "영어로 번역하기"],
  oneFile: ["Drop one file at a time.", "파일은 한 번에 하나씩 놓아 주세요."],
  largeFile: ["The file is over the limit of {0} MB.", "파일이 너무 큽니다. {0}MB까지 번역할 수 있습니다."],

  long: ["The text is over the limit of {0} characters.", "글이 너무 깁니다. 한 번에 {0}자까지 번역할 수 있습니다."],
  waiting: ["Waiting for the server…", "서버의 응답을 기다리는 중입니다…"],
  offline: ["The server does not answer. Trying again…", "서버에 연결할 수 없어 다시 시도합니다…"],
  status: ["The request failed (HTTP {0}).", "요청을 처리하지 못했습니다(HTTP {0})."],
  "key-missing": ["This server needs an API key. Enter it above.", "API 키가 필요한 서버입니다. 위에 입력해 주세요."],
  "key-wrong": ["That API key is wrong.", "API 키가 올바르지 않습니다."],
  busy: ["The server is busy. Trying again…", "요청이 많아 잠시 뒤 다시 시도합니다…"],
};

// The server words its errors in English. These make the Korean from the code and the `fields`.
const KOREAN_ERRORS = {
  unreadable: () => "서버가 요청을 읽지 못했습니다.",
  "missing-field": () => "요청에 필요한 항목이 빠졌습니다.",
  "invalid-field": () => "요청에 올바르지 않은 항목이 있습니다.",
  "too-long": ({ limit }) => say("long", limit),
  "unsupported-language": () => "이 서버에는 이 방향의 모델이 없습니다.",
  "unsupported-file": () => "번역할 수 없는 파일 형식입니다.",
  "bad-input": (_, error) => `내용을 읽거나 번역할 수 없습니다. (${error})`, // only it has the cause
  origin: () => "이 주소의 페이지는 서버를 쓸 수 없습니다. --allow-origin으로 허용해 주세요.",
  host: () => "서버가 이 이름에는 응답하지 않습니다. localhost나 --allow-origin을 써 주세요.",
  "not-found": () => "요청한 것을 서버에서 찾지 못했습니다.",
  "wrong-method": () => "서버가 받지 않는 방식의 요청입니다.",
  "too-slow": () => "전송이 너무 오래 걸려 중단되었습니다.",
  "too-large": () => "보낸 내용이 너무 큽니다.",
  failed: () => "서버에서 오류가 났습니다. 서버 로그를 확인해 주세요.",
  "missing-package": () => "필요한 패키지가 서버에 설치되어 있지 않습니다.",
};

// The same for warnings. One with any other code is shown as it came.
const KOREAN_WARNINGS = {
  "in-parts": () => "문장이 너무 길어 나누어 번역했습니다.",
  "length-limit": () => "번역문이 길이 제한에 걸려 중간에 끊겼습니다.",
  "wrong-language": () => "입력한 글의 언어가 번역 방향과 맞지 않는 것 같습니다.",
  "unknown-character": () => "모델이 모르는 글자가 들어 있습니다.",
  "broken-character": () => "번역문에 깨진 글자(�)가 있습니다.",
  "too-short": () => "번역문이 원문보다 훨씬 짧습니다. 빠진 내용이 있을 수 있습니다.",
  copy: () => "원문이 번역되지 않고 그대로 나왔습니다.",
  style: () => "선택한 말투로 번역하지 못했습니다.",
  number: ({ numbers, more }) => `숫자가 바뀌거나 빠졌습니다: ${numbers}${more ? ` 외 ${more}개` : ""}`,
  loop: ({ phrase }) => `같은 표현이 되풀이됩니다: ${phrase}`,
  literal: misplaced,
  term: misplaced,
  markup: () => "서식의 위치를 번역문에서 찾지 못했습니다. 확인해 주세요.",
  untranslated: () => "번역문을 쓸 수 없어 원문을 그대로 두었습니다.",
  "argument-order": () => "인수의 순서를 바꿔야 하지만 번호가 없어 원문의 순서대로 두었습니다.",
  formulas: () => "수식의 값은 스프레드시트 프로그램에서 파일을 열어야 나타납니다.",
  // Of these, only the message tells which part of the file is meant.
  "extra-cells": (_, message) => `머리글보다 셀이 많은 행이 있습니다. (${message})`,
  skipped: (_, message) => `번역할 열을 정하지 못한 시트가 있습니다. (${message})`,
  "not-kept": (_, message) => `사라지거나 바뀔 수 있는 요소가 있습니다. (${message})`,
  "not-translated": (_, message) => `번역하지 않은 부분이 있습니다. (${message})`,
};

function misplaced({ text, fault }) {
  return fault === "missing" ? `번역문에서 빠졌거나 끝에 덧붙인 부분: ${text}` : `모델이 여러 번 쓴 부분: ${text}`;
}

const preferred = navigator.language.startsWith("ko") ? "ko" : "en";
export let locale = stored("localStorage", "locale") ?? preferred;

export function switchLocale() {
  locale = locale === "ko" ? "en" : "ko";
  store("localStorage", "locale", locale);
}

export function say(name, ...values) {
  const text = WORDS[name][locale === "ko" ? 1 : 0];
  return text.replace(/\{(\d)\}/g, (_, index) => values[index].toLocaleString(locale));
}

export function sayWarning({ code, message, fields }) {
  const korean = locale === "ko" && KOREAN_WARNINGS[code]?.(fields, message);
  if (!korean) return message;
  const place = fields.place?.replace(/^(?:line|row) (\d+)$/, "$1행"); // in a file
  return place ? `${place}: ${korean}` : korean;
}

/** A proxy may answer too, so only the status is sure to be there. */
export function sayFailure(failure) {
  if (!failure) return "";
  const { status, code, error, fields } = failure;
  if (!status) return say("offline");
  if (["key-missing", "key-wrong", "busy"].includes(code)) return say(code);
  const words = locale === "ko" ? fields && KOREAN_ERRORS[code]?.(fields, error) : error;
  return (typeof words === "string" && words) || say("status", status);
}
