// Everything that the page says, as [English, Korean].
const WORDS = {
  tagline: ["Korean–English translation", "한영·영한 번역기"],
  otherLocale: ["한국어", "English"],
  ko: ["Korean", "한국어"],
  en: ["English", "영어"],
  "type-ko": ["Type or paste Korean", "번역할 한국어를 입력하세요"],
  "type-en": ["Type or paste English", "번역할 영어를 입력하세요"],
  translation: ["Translation", "번역 결과"],
  swap: ["Swap the languages", "번역 방향 바꾸기"],
  oneWay: ["This server has no model for the other direction", "이 서버에는 반대 방향 모델이 없습니다"],
  clear: ["Clear", "지우기"],
  copy: ["Copy", "복사"],
  copied: ["Copied", "복사됨"],
  alternatives: ["Alternatives", "다른 번역"],
  key: ["API key", "API 키"],
  model: ["Model: {0}", "모델: {0}"],
  privacy: ["This server neither stores nor logs your text.", "입력한 글은 서버에 저장되거나 기록되지 않습니다."],

  style: ["Speech level", "말투"],
  any: ["Any", "자동"],
  formal: ["Formal", "합쇼체"],
  polite: ["Polite", "해요체"],
  casual: ["Casual", "반말"],
  plain: ["Plain", "문어체"],
  "any-example": ["The model chooses", "모델이 고른 말투"],
  "formal-example": ["As in 갑니다", "예: 갑니다"],
  "polite-example": ["As in 가요", "예: 가요"],
  "casual-example": ["As in 가", "예: 가"],
  "plain-example": ["As in 간다", "예: 간다"],

  inside: ["Subwords and attention", "서브워드와 어텐션"],
  insideHint: ["Where the model looked as it wrote", "모델이 원문의 어디를 보며 번역했는지 보여 줍니다"],
  insideEmpty: ["Type a sentence above to see it here.", "위에 문장을 입력하면 여기에 나타납니다."],
  insideLoading: ["Loading. The first time takes a few seconds.", "불러오는 중입니다. 처음에는 몇 초 걸립니다."],
  insideLong: ["This sentence is over the {0} characters that can be shown.", "문장이 너무 깁니다. {0}자까지 볼 수 있습니다."],
  insideMissing: [
    "This view needs PyTorch, which is not installed on this server. Translating works without it.",
    "이 화면에는 PyTorch가 필요한데 서버에 설치되어 있지 않습니다. 번역은 그대로 쓸 수 있습니다.",
  ],
  differs: [
    "This view runs the model at full precision, and it chose other words than above.",
    "이 화면은 모델을 원래 정밀도로 실행한 결과여서 위의 번역과 조금 다릅니다.",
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

  long: ["The text is over the limit of {0} characters.", "글이 너무 깁니다. 한 번에 {0}자까지 번역할 수 있습니다."],
  needKey: ["Enter this server’s API key above.", "위에 올바른 API 키를 입력해 주세요."],
  busy: ["The server is busy. Trying again…", "요청이 많아 잠시 뒤 다시 시도합니다…"],
  offline: ["The server does not answer. Trying again…", "서버에 연결할 수 없어 다시 시도합니다…"],
  failed: ["{0}", "요청을 처리하지 못했습니다. ({0})"],
};

// The server words its warnings in English. These make the Korean from a warning's `fields`.
// A warning with any other code is shown as it came.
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
  literal: ({ text, fault }) =>
    fault === "missing"
      ? `모델이 빠뜨린 부분을 문장 끝에 붙였습니다: ${text}`
      : `모델이 같은 부분을 여러 번 썼습니다: ${text}`,
};

export let locale = remembered() ?? (navigator.language.startsWith("ko") ? "ko" : "en");

export function say(name, ...values) {
  const text = WORDS[name][locale === "ko" ? 1 : 0];
  return text.replace(/\{(\d)\}/g, (_, index) => values[index].toLocaleString(locale));
}

export function sayWarning({ code, message, fields }) {
  return (locale === "ko" && KOREAN_WARNINGS[code]?.(fields)) || message;
}

export function switchLocale() {
  locale = locale === "ko" ? "en" : "ko";
  try {
    localStorage.setItem("hanyeong-locale", locale);
  } catch {} // a browser may forbid storage
}

function remembered() {
  try {
    return localStorage.getItem("hanyeong-locale");
  } catch {
    return null;
  }
}
