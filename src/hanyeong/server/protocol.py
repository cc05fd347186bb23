"""The requests and replies, which make the OpenAPI schema: LibreTranslate's fields, and more."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from hanyeong.server import limits
from hanyeong.text.scripts import Language


def _without_region(code: object) -> object:
    return code.lower().replace("_", "-").partition("-")[0] if isinstance(code, str) else code


def _from_form(value: object) -> object:
    """A form has only strings, so it gives an object as JSON."""
    return from_json(value) if isinstance(value, str) else value


def _within_limits(q: str | list[str]) -> str | list[str]:
    if not q:
        raise ValueError("it is empty")
    texts = [q] if isinstance(q, str) else q
    if len(texts) > limits.TEXTS:
        raise ValueError(f"{len(texts):,} texts are over the limit of {limits.TEXTS}")
    if (length := sum(map(len, texts))) > limits.CHARACTERS:
        raise ValueError(f"{length:,} characters are over the limit of {limits.CHARACTERS:,}")
    return q


Code = Annotated[Language, BeforeValidator(_without_region)]
Style = Literal["formal", "polite", "casual", "plain"]
Format = Literal["text", "html", "markdown", "mdx", "srt", "vtt", "smi", "ass"]
Term = Annotated[str, Field(min_length=1, max_length=limits.TERM_CHARACTERS)]


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Request(BaseModel):
    api_key: str = Field("", description="Needed if the server was started with a key.")


class DetectRequest(Request):
    model_config = _example(q="비가 와요.")

    q: str = Field(min_length=1, max_length=limits.CHARACTERS, description="The text.")


class ExplainRequest(Request):
    model_config = _example(q="비가 와요.", source="ko", target="en")

    q: str = Field(min_length=1, max_length=limits.EXPLAINED_CHARACTERS, description="A sentence.")
    source: Code = Field(description="The sentence's language.")
    target: Code = Field(description="The language to translate into.")
    style: Style | None = Field(None, description="The speech level of Korean output.")


class TranslateRequest(Request):
    model_config = _example(q="비가 와요.", source="ko", target="en", alternatives=2)

    q: Annotated[str | list[str], AfterValidator(_within_limits)] = Field(
        description=f"A text, or in JSON a list of up to {limits.TEXTS}: "
        f"{limits.CHARACTERS:,} characters in all."
    )
    source: Annotated[Literal["ko", "en", "auto"], BeforeValidator(_without_region)] = Field(
        description="The text's language."
    )
    target: Code = Field(description="The language to translate into.")
    format: Format = Field("text", description="The markup to keep.")
    alternatives: int = Field(
        0, ge=0, le=limits.ALTERNATIVES, description="How many runners-up to give, at most."
    )
    style: Style | None = Field(None, description="The speech level of Korean output.")
    glossary: Annotated[
        dict[Term, Term], Field(max_length=limits.GLOSSARY_TERMS), BeforeValidator(_from_form)
    ] = Field({}, description="Source terms, each with the translation that it must get.")


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, from_attributes=True)


class ErrorBody(Reply):
    error: str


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


class TranslateReply(Reply):
    """Where `q` is a list, each field is a list with an entry for each text."""

    translated_text: str | list[str] = Field(description="The translation.")
    detected_language: Detection | list[Detection] | None = Field(
        None, description="Only if the source is auto."
    )
    alternatives: list[str] | list[list[str]] | None = Field(None, description="Only if asked for.")
    warnings: list[WarningBody] | list[list[WarningBody]] | None = Field(
        None, description="Only if there are any."
    )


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
    character_limit: int = limits.CHARACTERS
    explain_limit: int = limits.EXPLAINED_CHARACTERS
