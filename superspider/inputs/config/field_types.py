"""The types of settings, each with the function that reads and checks what the user wrote."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator

from superspider.inputs.config import values

Names = Annotated[tuple[str, ...], BeforeValidator(values.names)]
Patterns = Annotated[tuple[str, ...], BeforeValidator(values.patterns)]
Headers = Annotated[tuple[str, ...], BeforeValidator(values.headers)]
Cookies = Annotated[tuple[str, ...], BeforeValidator(values.cookies)]
Overrides = Annotated[tuple[str, ...], BeforeValidator(values.overrides)]
Hosts = Annotated[tuple[str, ...], BeforeValidator(values.hosts)]
Rewrites = Annotated[tuple[str, ...], BeforeValidator(values.rewrites)]
Selector = Annotated[str, AfterValidator(values.selector)]
Login = Annotated[str, AfterValidator(values.login)]
Proxy = Annotated[str, AfterValidator(values.proxy)]
OneLine = Annotated[str, AfterValidator(values.one_line)]
Colour = Annotated[str, AfterValidator(values.colour)]
UserAgent = Annotated[str, AfterValidator(values.user_agent)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Format = Annotated[Literal["csv", "json", "xlsx", "parquet"], BeforeValidator(values.lower)]
Gravity = Annotated[Literal["error", "warning", "opportunity"], BeforeValidator(values.lower)]
BaseUrl = Annotated[str, AfterValidator(values.base_url)]

Property = Annotated[str, AfterValidator(values.search_property)]
PropertyId = Annotated[str, AfterValidator(values.analytics_property)]
Chat = Annotated[Literal["openai", "anthropic", "gemini", "ollama"], BeforeValidator(values.lower)]
Embedder = Annotated[Literal["local", "openai", "gemini", "ollama"], BeforeValidator(values.lower)]
Device = Annotated[Literal["mobile", "desktop"], BeforeValidator(values.lower)]
LlmColumns = Annotated[
    tuple[Literal["intent", "sentiment", "language", "alt_text"], ...],
    BeforeValidator(values.names),
]

Records = BeforeValidator(values.records)
Severities = Annotated[tuple[str, ...], BeforeValidator(values.severities)]
Share = Annotated[float, AfterValidator(values.share)]
Energy = Annotated[tuple[float, float, float], BeforeValidator(values.numbers)]
