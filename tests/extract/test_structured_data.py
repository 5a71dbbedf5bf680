"""Structured data as Google reads it."""

import pytest

from superspider.extract.response import extract
from superspider.model.facts.markup import StructuredData
from tests.reading import job
from tests.rules.response_cases import OFFER, RATED, item, ld

STEP = {"@type": "ListItem", "position": 2, "name": "Tea"}
VARIANT = {"@type": "Product", "name": "Small"}
ANN = {"@type": "Person", "name": "Ann"}


def faults(fetched):
    problems = extract(fetched).facts[StructuredData].problems
    return [(p.kind, p.property) for p in problems if p.kind not in ("recommended", "superseded")]


def product(**more):
    return item("Product", **{"name": "Tea", "offers": OFFER, **more})


def crumbs(thing):
    first = {"@type": "ListItem", "position": 1, "item": {"name": "Home", **thing}}
    return item("BreadcrumbList", itemListElement=[first, STEP])


@pytest.mark.parametrize(
    "fetched",
    [
        job(
            "<div typeof=schema:Product><p property=schema:name>Tea</p><div rel=schema:offers>"
            "<div typeof=schema:Offer><i property=schema:price content=2></i>"
            "<i property=schema:priceCurrency content=EUR></i></div></div></div>"
        ),
        job(
            "<p itemscope itemtype=https://schema.org/Article>"
            "<span itemprop=datePublished content=2025-01-05>Last Sunday</span>"
        ),
        product(review={"@type": "Review", "author": ANN, "positiveNotes": "Strong"}),
        item("ProductGroup", name="Tea", hasVariant=[{"@type": "Product", "url": "/large"}]),
        item("ProductGroup", name="Tea", aggregateRating=RATED, hasVariant=[VARIANT]),
        item("ProfilePage", mainEntity={"@type": "Person", "alternateName": "ann7"}),
        item("WebPage", speakable={"@type": "SpeakableSpecification", "xPath": "/html"}),
        item("QAPage", mainEntity={"@type": "Question", "name": "Why?", "answerCount": 0}),
        item("Article", author={"@type": "person", "name": "Ann"}, copyrightYear="1998–2025"),
        item("UserComments", name="A comment"),
        item("ItemList", itemListElement=[{"@type": "ListItem", "url": "/a", "item": VARIANT}]),
        crumbs({"@id": "/"}),
        ld(" "),
        ld('{"@context": "https://schema.org", "@type": "Thing", "name": "a", "name": "a"}'),
    ],
)
def test_what_google_accepts_is_no_fault(fetched):
    assert faults(fetched) == []


@pytest.mark.parametrize(
    ("fetched", "kind", "property"),
    [
        (item("ProductGroup", name="Tea", hasVariant=[{**VARIANT, "offers": {"@type": "Offer"}}]), "required", "offers.price or offers.priceSpecification.price"),
        (product(offers={"@type": "Offer", "price": 2}), "required", "offers.priceCurrency"),
        (product(aggregateRating={**RATED, "ratingCount": 0}), "invalid_value", "ratingCount"),
        (product(aggregateRating={**RATED, "ratingValue": "4,5"}), "invalid_value", "ratingValue"),
        (product(brand={"@type": "Thing", "name": "Acme"}), "invalid_value", "brand"),
        (item("Service", name="Tasting", aggregateRating=RATED), "invalid_value", "aggregateRating"),
        (item("Offer", validFrom="2027-05-09", validThrough="2027-05-01"), "invalid_value", "validThrough"),
        (crumbs({}), "required", "itemListElement.item.@id"),
    ],
)  # fmt: skip
def test_what_google_refuses_is_one_fault(fetched, kind, property):
    assert faults(fetched) == [(kind, property)]


def test_a_value_that_is_there_but_unreadable_is_not_called_absent():
    problems = extract(product(offers={**OFFER, "price": "0,00"})).facts[StructuredData].problems
    (required,) = (problem for problem in problems if problem.kind == "required")
    assert required.message.endswith("price in a form that Google reads")
