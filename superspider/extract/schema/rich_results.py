"""The second pass: does an item have what Google needs for a rich result?"""

from collections.abc import Iterator
from datetime import date
from typing import Any

from superspider.extract.schema import dates
from superspider.extract.schema.features import (
    CAN_CARRY_STARS,
    CAROUSEL,
    FEATURES,
    IMAGE_METADATA,
    IN_CAROUSELS,
    MERCHANT_LISTING,
    NO_PUBLIC_EVENTS,
    RETIRED,
    Feature,
)
from superspider.extract.schema.items import Item, Items
from superspider.extract.schema.vocabulary import as_number, kinds_of, wrong_form
from superspider.model.facts.markup import Problem
from superspider.model.urls.address import origin_of, resolve

_SUBJECT_ROLES = (None, "mainEntity", "hasVariant")
_ARTICLES = frozenset({"Article", "NewsArticle", "BlogPosting"})


class RichResults:
    def __init__(self, items: Items, address: str, today: date | None) -> None:
        self.features: set[str] = set()
        self.eligible: set[str] = set()
        self.problems: list[Problem] = []
        self._items = items
        self._address = address
        self._today = today
        self._referred = {
            item.id for item in items.all if item.parent and item.role != "mainEntity"
        } - {None}
        for item in items.all:
            is_mention = item.id is not None and items.by_id.get(item.id, [None])[0] is not item
            if item.types and item.in_schema_org and not is_mention:
                self._check(item, kinds_of(item))

    def _check(self, item: Item, kinds: frozenset[str]) -> None:
        self.problems += self._wrong_claims(item, kinds)
        if retired := next((RETIRED[name] for name in item.types if name in RETIRED), None):
            self.problems.append(item.problem("retired", "", f"Google no longer shows {retired}"))
            return
        # The most specific feature comes last among those that share an ancestor.
        feature = next((f for f in FEATURES[2:] if f.type in kinds), None) or next(
            (f for f in FEATURES[:2] if f.type in kinds), None
        )
        if feature and feature.type == "Article" and _ARTICLES.isdisjoint(item.types):
            feature = None
        if "ImageObject" in kinds and self._has(item, "creator|creditText|copyrightNotice|license"):
            feature = IMAGE_METADATA
        elif "ItemList" in item.types and item.role in _SUBJECT_ROLES:
            feature = CAROUSEL if self._aims_at_a_carousel(item) else None
        if feature is None or not (
            feature.nested or feature is IMAGE_METADATA or item.role in _SUBJECT_ROLES
        ):
            return
        if feature.type == "Event" and (self._is_online_only(item) or kinds & NO_PUBLIC_EVENTS):
            return
        if feature.type == "Product" and self._is_stub(item):
            return
        self.features.add(feature.name)
        if feature.name == "Review snippet" and (subject := self._starless_subject(item)):
            message = f"Google shows no review stars for a {subject.name}"
            self.problems.append(
                subject.problem("invalid_value", item.role or "itemReviewed", message)
            )
            return
        needs = self._needs_of(item, feature)
        lacking = [*self._lacking(item, needs), *self._lacking_parts(item, feature)]
        for need in dict.fromkeys(lacking):
            is_there = any(
                self._reach(item, path, any_form=True) != self._reach(item, path)
                for path in need.split(" or ")
            )
            message = f"{feature.name} needs {need}{' in a form that Google reads' * is_there}"
            self.problems.append(item.problem("required", need, message))
        if not lacking and not (feature.type == "AggregateRating" and self._has_no_votes(item)):
            self.eligible.add(feature.name)
            if feature.type == "Product":
                self._check_merchant_listing(item)
        for need in self._lacking(item, feature.recommended):
            self.problems.append(
                item.problem("recommended", need, f"{feature.name} should have {need}")
            )

    def _reach(self, item: Item, path: str, *, any_form: bool = False) -> list[Any]:
        found: list[Any] = [item]
        for name in path.split("."):
            # Google takes a bare text where an item with only a name would stand.
            texts = [value for value in found if isinstance(value, str) and name == "name"]
            values = [
                v
                for node in found
                if isinstance(node, Item)
                for v in self._items.values(node, name)
            ]
            found = texts + [
                v for v in values if any_form or not (isinstance(v, str) and wrong_form(name, v))
            ]
        return found

    def _has(self, item: Item, need: str) -> bool:
        return any(self._reach(item, path) for path in need.split("|"))

    def _lacking(self, item: Item, needs: str, prefix: str = "") -> Iterator[str]:
        for need in needs.split():
            if not self._has(item, need):
                yield " or ".join(prefix + path for path in need.split("|"))

    def _parts(self, item: Item, name: str) -> list[Item]:
        return [value for value in self._items.values(item, name) if isinstance(value, Item)]

    def _lacking_parts(self, item: Item, feature: Feature) -> Iterator[str]:
        """The needs that are more than a property being there."""
        if feature.type == "BreadcrumbList":
            steps = self._parts(item, "itemListElement")
            for step in steps:
                needs = "position name|item.name" + " item" * (step is not steps[-1])
                named = self._has(step, "name") or any(
                    self._has(p, "name") for p in self._parts(step, "item")
                )
                yield from self._lacking(step, needs, "itemListElement.")
                yield from () if named else ["itemListElement.name or itemListElement.item.name"]
                for thing in self._parts(step, "item") if step is not steps[-1] else ():
                    if not (thing.id or self._has(thing, "id|url")):
                        yield "itemListElement.item.@id"
        elif feature.type == "ItemList":
            for entry in self._parts(item, "itemListElement"):
                if "ListItem" in entry.types:
                    yield from self._lacking(entry, "position url|item", "itemListElement.")
        elif feature.type == "Product":
            for offer in self._parts(item, "offers"):
                aggregate = "AggregateOffer" in offer.types
                needs = "lowPrice priceCurrency" if aggregate else "price|priceSpecification.price"
                yield from self._lacking(offer, needs, "offers.")
        elif (
            feature.name == "Review snippet"
            and item.parent is None
            and item.id not in self._referred
        ):
            yield from self._lacking(item, "itemReviewed.name")
        elif feature.type == "VideoObject":
            for clip in self._parts(item, "hasPart"):
                yield from self._lacking(clip, "name startOffset url", "hasPart.")
        elif feature.type == "Dataset":
            texts = [text for text in self._reach(item, "description") if isinstance(text, str)]
            if texts and not 50 <= len(texts[0]) <= 5000:
                yield "a description of 50 to 5,000 characters"
        elif feature.type == "VacationRental" and 0 < len(self._reach(item, "image")) < 8:
            yield "8 or more images"

    def _check_merchant_listing(self, product: Item) -> None:
        """A product is for sale here if it has an offer of its own with a price."""
        name, currency = MERCHANT_LISTING.name, "priceCurrency|priceSpecification.priceCurrency"
        offers = [
            offer
            for offer in self._parts(product, "offers")
            if "AggregateOffer" not in offer.types
            and (
                self._number(offer, "price") or self._number(offer, "priceSpecification.price") or 0
            )
            > 0
        ]
        if offers and not any(self._lacking(product, self._needs_of(product, MERCHANT_LISTING))):
            self.features.add(name)
            if any(self._has(offer, currency) for offer in offers):
                self.eligible.add(name)
        if not all(self._has(offer, currency) for offer in offers):
            need = "offers.priceCurrency"
            self.problems.append(product.problem("required", need, f"{name} needs {need}"))

    def _has_no_votes(self, rating: Item) -> bool:
        counts = (self._number(rating, name) for name in ("ratingCount", "reviewCount"))
        return any(count is not None and count <= 0 for count in counts)

    def _is_online_only(self, event: Item) -> bool:
        places = self._parts(event, "location")
        return bool(places) and all("VirtualLocation" in place.types for place in places)

    def _number(self, item: Item, path: str) -> float | None:
        return next((as_number(value) for value in self._reach(item, path)), None)

    def _wrong_claims(self, item: Item, kinds: frozenset[str]) -> Iterator[Problem]:
        if "Rating" in kinds and (value := self._number(item, "ratingValue")) is not None:
            worst, best = (self._number(item, name) for name in ("worstRating", "bestRating"))
            worst, best = 1 if worst is None else worst, 5 if best is None else best
            if not worst <= value <= best:
                yield item.problem(
                    "invalid_rating", "ratingValue", f"{value:g} is outside {worst:g} to {best:g}"
                )
        yield from dates.impossible(item, kinds, self._today)
        is_business = "Organization" in kinds and "VacationRental" not in kinds
        if is_business and item.parent is None and self._has(item, "aggregateRating|review"):
            home = f"{origin_of(self._address)}/"
            urls = [
                resolve(self._address, url)
                for url in self._reach(item, "url")
                if isinstance(url, str)
            ]
            if not urls or home in urls:
                yield item.problem(
                    "self_review", "aggregateRating", f"{item.name} carries ratings of itself"
                )

    def _starless_subject(self, rating: Item) -> Item | None:
        """What is rated, if it is of a type for which Google shows no stars."""
        is_nested = rating.parent and rating.role in ("review", "aggregateRating")
        subject = (
            rating.parent if is_nested else next(iter(self._parts(rating, "itemReviewed")), None)
        )
        kinds = kinds_of(subject) if subject else None
        return subject if kinds and kinds.isdisjoint(CAN_CARRY_STARS) else None

    def _aims_at_a_carousel(self, listing: Item) -> bool:
        """It points to other pages, or holds items of a type that has a carousel."""
        entries = self._parts(listing, "itemListElement")
        listed = [each for entry in entries for each in self._parts(entry, "item") if each.types]
        if not listed:
            return any("ListItem" in e.types and self._has(e, "url|item") for e in entries)
        return any(kinds_of(each) & IN_CAROUSELS for each in listed)

    def _is_stub(self, product: Item) -> bool:
        """It only points to a variant that another page describes."""
        is_variant = product.role == "hasVariant" or self._has(product, "isVariantOf")
        return is_variant and self._has(product, "url") and not self._has(product, "name|offers")

    def _needs_of(self, item: Item, feature: Feature) -> str:
        if feature.type == "Review" and self._has(item, "positiveNotes|negativeNotes"):
            return "author"  # Pros and cons stand without a rating.
        if feature.type == "QAPage" and self._number(item, "mainEntity.answerCount") == 0:
            return "mainEntity.name"  # A question that waits for its first answer.
        groups = [item.parent] if item.parent and item.role == "hasVariant" else []
        groups += self._parts(item, "isVariantOf")
        needs = feature.required.split()
        return " ".join(n for n in needs if not any(self._has(group, n) for group in groups))
