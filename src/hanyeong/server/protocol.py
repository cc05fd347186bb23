"""The requests and replies, which make the OpenAPI schema: LibreTranslate's fields, and more."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
)
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from hanyeong.server import limits
from hanyeong.server.refusals import Cause, Refusal, check_limit
from hanyeong.text.scripts import LANGUAGE_NAMES, Language
from hanyeong.translation.results import Origin


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


def _uploaded(value: object) -> Upload:
    if not isinstance(value, Upload):
        raise ValueError("send one file, as multipart/form-data")
    return value


def _language(code: object) -> object:
    """ko-KR is ko."""
    if not isinstance(code, str):
        return code
    language = code.lower().replace("_", "-").partition("-")[0]
    if language not in (*LANGUAGE_NAMES, "auto"):  # GNOME Dialect looks for "is not supported"
        message = f"The language {code[:20]} is not supported. Choose ko or en."
        raise Refusal("unsupported-language", message, language=code[:20])
    return language


def _from_form(value: object) -> object:
    """A form has only strings, so it gives an object as JSON."""
    return from_json(value) if isinstance(value, str) else value


def _within_limits(q: str | list[str]) -> str | list[str]:
    if not q:
        raise ValueError("it is empty")
    texts = [q] if isinstance(q, str) else q
    check_limit(len(texts), limits.TEXTS, "text", "The request")
    check_limit(max(map(len, texts)), limits.CHARACTERS, "character", "A text")
    check_limit(sum(map(len, texts)), limits.TOTAL_CHARACTERS, "character", "The request")
    return q


def _explainable(q: str) -> str:
    check_limit(len(q), limits.EXPLAINED_CHARACTERS, "character", "The sentence")
    return q


Code = Annotated[Language, BeforeValidator(_language)]
Style = Literal["formal", "polite", "casual", "plain"]
Format = Literal["text", "html", "markdown", "mdx", "srt", "vtt", "smi", "ass"]
Term = Annotated[str, Field(min_length=1, max_length=limits.TERM_CHARACTERS)]


class Request(BaseModel):
    api_key: str = Field("", description="Needed if the server was started with a key.")


class DetectRequest(Request):
    q: Annotated[str, AfterValidator(_within_limits)] = Field(min_length=1, description="The text.")


class ExplainRequest(Request):
    q: Annotated[str, AfterValidator(_explainable)] = Field(min_length=1, description="A sentence.")
    source: Code = Field(description="The sentence's language.")
    target: Code = Field(description="The language to translate into.")
    style: Style | None = Field(None, description="The speech level of Korean output.")


class TranslationFields(Request):
    """What a text and a file have in common."""

    source: Annotated[Literal["ko", "en", "auto"], BeforeValidator(_language)] = Field(
        description="The text's language."
    )
    target: Code = Field(description="The language to translate into.")
    style: Style | None = Field(None, description="The speech level of Korean output.")
    glossary: Annotated[
        dict[Term, Term], Field(max_length=limits.GLOSSARY_TERMS), BeforeValidator(_from_form)
    ] = Field({}, description="Source terms, each with the translation that it must get.")


class TranslateRequest(TranslationFields):
    q: Annotated[str | list[str], AfterValidator(_within_limits)] = Field(
        description=f"A text of up to {limits.CHARACTERS:,} characters, or a list of texts."
    )
    format: Format = Field("text", description="The markup to keep.")
    alternatives: int = Field(
        0, ge=0, le=limits.ALTERNATIVES, description="How many runners-up to give, at most."
    )
    sentences: bool = Field(False, description="Whether to list the sentences in the reply.")


class FileRequest(TranslationFields):
    file: Annotated[
        Upload, PlainValidator(_uploaded), WithJsonSchema({"type": "string", "format": "binary"})
    ] = Field(description="A document. The end of its name tells its format.")
    column: str | None = Field(None, description="Of a table: a name or a number.")


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, from_attributes=True)


class ErrorBody(Reply):
    error: str
    code: Cause
    fields: dict[str, str | int] = Field(description="What the message names, for programs.")


class Health(Reply):
    status: Literal["ok"] = "ok"


class Detection(Reply):
    confidence: float = Field(description="The share of letters in that script, from 0 to 100.")
    language: Language


class LanguageInfo(Reply):
    code: Language
    name: str
    targets: list[Language]


class WarningBody(Reply):
    code: str
    message: str
    fields: dict[str, str | int] = Field(description="What the message names, for programs.")


class SentenceBody(Reply):
    source: str
    translation: str = Field(validation_alias="text")
    confidence: float = Field(description="From 0 to 1.")
    origin: Origin


class TranslateReply(Reply):
    """Where `q` is a list, each field is a list with an entry for each text."""

    translated_text: str | list[str] = Field(description="The translation.")
    detected_language: Detection | list[Detection] | None = Field(
        default=None, description="Only if the source is auto."
    )
    alternatives: list[str] | list[list[str]] | None = Field(
        default=None, description="Only if asked for."
    )
    warnings: list[WarningBody] | list[list[WarningBody]] | None = Field(
        default=None, description="Only if there are any."
    )
    sentences: list[SentenceBody] | list[list[SentenceBody]] | None = Field(
        default=None, description="Only if asked for. In order, without the marks between them."
    )


class FileReply(Reply):
    translated_file_url: str = Field(description=f"It lasts {limits.DOWNLOAD_MINUTES} minutes.")
    warnings: list[WarningBody] | None = Field(default=None, description="Only if there are any.")


class ExplainReply(Reply):
    translated_text: str = Field(validation_alias="text", description="PyTorch's translation.")
    source_pieces: list[str]
    target_pieces: list[str]
    probabilities: list[float] = Field(description="One for each target piece.")
    attention: list[list[list[list[float]]]] = Field(
        validation_alias="cross", description="By layer, head, target piece and source piece."
    )
    warnings: list[WarningBody]


class ModelInfo(Reply):
    name: str
    source: Language
    target: Language
    styles: tuple[str, ...] = Field(description="The speech levels that the model can honour.")


class Info(Reply):
    models: list[ModelInfo]
    key_required: bool
    beam: int = Field(description="A request for this many alternatives, or more, widens it.")
    character_limit: int = limits.CHARACTERS
    explain_limit: int = limits.EXPLAINED_CHARACTERS
    upload_limit: int = Field(default=limits.UPLOAD_BYTES, description="In bytes.")
    file_formats: list[str] = Field(description="The endings of the files that it translates.")


class NamedLanguage(Reply):
    code: Language
    name: str


class FrontendSettings(Reply):
    api_keys: bool
    key_required: bool
    language: dict[Literal["source", "target"], NamedLanguage]
    supported_files_format: list[str]
    char_limit: int = limits.CHARACTERS
    files_translation: bool = True
    frontend_timeout: int = Field(
        default=500, description="Milliseconds to wait after a keystroke."
    )
    suggestions: bool = False


# Weblate saves a service only if this request succeeds, whatever /languages says. It never asks for
# German again. The reply is empty, since there is no translation to give.
WEBLATE_TEST = {"q": ["test"], "source": "en", "target": "de"}
WEBLATE_TEST_REPLY = TranslateReply(
    translated_text=[""],
    warnings=[[WarningBody(code="set-up-test", message="German is not supported.", fields={})]],
)
