"""The settings that are lists of records."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from superspider.inputs.config.patterns import checked, matches
from superspider.model.urls.address import target_of

Name = Annotated[str, Field(min_length=1, max_length=100)]
Regex = Annotated[str, AfterValidator(checked)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


class _Named(_Record):
    name: Name


class Segment(_Named):
    match_type: Literal["starts", "contains", "regex", "where"] = "starts"
    pattern: str
    """For `where`, a condition on the columns of `urls`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.match_type == "regex":
            checked(self.pattern)
        return self

    def holds(self, address: str) -> bool:
        """Not for `where`. `starts` and an anchored `regex` begin at the scheme or the path."""
        if self.match_type == "contains":
            return self.pattern in address
        if self.match_type == "starts":
            return address.startswith(self.pattern) or target_of(address).startswith(self.pattern)
        return matches(self.pattern, address) or matches(self.pattern, target_of(address))


class Extractor(_Named):
    kind: Literal["css", "xpath", "regex"] = "css"
    expression: str
    extract: str = "text"
    required: bool = False
    segment: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "regex":
            checked(self.expression)
            return self
        from cssselect import SelectorError
        from parsel import Selector

        try:
            getattr(Selector("<p>"), self.kind)(self.expression)
        except (SelectorError, ValueError):
            raise ValueError(f"'{self.expression}' is not valid {self.kind.upper()}") from None
        return self


class Search(_Named):
    pattern: Regex
    scope: Literal["source", "text"] = "source"
    mode: Literal["contains", "does_not_contain"] = "contains"


class Assertion(_Named):
    column: str
    segment: str | None = None
    equals: bool | float | str | None = None
    matches: Regex | None = None
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.equals, self.matches, self.min, self.max) == (None,) * 4:
            raise ValueError(f"'{self.name}' needs equals, matches, min or max")
        return self


class Mute(_Record):
    code: str
    pattern: Regex
    reason: Annotated[str, Field(min_length=1)]
