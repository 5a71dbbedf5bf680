"""What Google's rich results ask of an item (as documented in July 2026).

A need is a path of properties; `a|b` takes either, and `a.b` needs `b` in some value of `a`.
"""

from typing import NamedTuple


class Feature(NamedTuple):
    name: str
    type: str
    required: str = ""
    recommended: str = ""
    nested: bool = False
    """It is also checked as a part of another item. Else a nested one is only a mention."""


FEATURES = (
    Feature("Article", "Article", "", "headline image author datePublished dateModified"),
    Feature("Organization", "Organization", "", "name url logo"),
    Feature("Breadcrumb", "BreadcrumbList", "itemListElement", nested=True),
    Feature("Product group", "ProductGroup", "name"),
    Feature(
        "Product snippet",
        "Product",
        "name review|aggregateRating|offers",
        "image offers aggregateRating review",
    ),
    Feature(
        "Review snippet", "Review", "author reviewRating.ratingValue", "datePublished", nested=True
    ),
    Feature(
        "Review snippet", "AggregateRating", "ratingValue ratingCount|reviewCount", nested=True
    ),
    Feature(
        "Vacation rental",
        "VacationRental",
        "name identifier image latitude|geo.latitude longitude|geo.longitude"
        " containsPlace.occupancy.value",
    ),
    Feature(
        "Local business",
        "LocalBusiness",
        "name address",
        "telephone url geo openingHoursSpecification|openingHours",
    ),
    Feature(
        "Event",
        "Event",
        "name startDate location.address",
        "description endDate eventStatus image offers organizer",
    ),
    Feature(
        "Job posting",
        "JobPosting",
        "title description datePosted hiringOrganization jobLocation|applicantLocationRequirements",
        "baseSalary employmentType validThrough",
    ),
    Feature(
        "Recipe",
        "Recipe",
        "name image",
        "author description recipeIngredient recipeInstructions recipeYield totalTime|cookTime",
    ),
    Feature("Movie", "Movie", "name image", "director dateCreated"),
    Feature(
        "Video",
        "VideoObject",
        "name thumbnailUrl uploadDate",
        "description duration contentUrl|embedUrl",
        nested=True,
    ),
    Feature(
        "Software app",
        "SoftwareApplication",
        "name offers.price aggregateRating|review",
        "applicationCategory operatingSystem",
    ),
    Feature("Course list", "Course", "name description", "provider"),
    Feature(
        "Q&A",
        "QAPage",
        "mainEntity.name mainEntity.answerCount"
        " mainEntity.acceptedAnswer.text|mainEntity.suggestedAnswer.text",
    ),
    Feature(
        "Discussion forum",
        "DiscussionForumPosting",
        "author.name datePublished text|image|video",
        "url",
    ),
    Feature("Profile page", "ProfilePage", "mainEntity.name|mainEntity.alternateName"),
    Feature("Dataset", "Dataset", "name description", "creator license"),
    Feature("Education Q&A", "Quiz", "hasPart.text hasPart.eduQuestionType hasPart.acceptedAnswer"),
    Feature(
        "Math solver",
        "MathSolver",
        "url usageInfo potentialAction.target potentialAction.mathExpression-input",
    ),
    Feature(
        "Return policy",
        "MerchantReturnPolicy",
        "applicableCountry|merchantReturnLink returnPolicyCategory|merchantReturnLink",
        nested=True,
    ),
    Feature("Loyalty program", "MemberProgram", "name description hasTiers", nested=True),
    Feature("Shipping policy", "ShippingService", "shippingConditions", nested=True),
    Feature("Speakable", "SpeakableSpecification", "cssSelector|xpath", nested=True),
)
MERCHANT_LISTING = Feature("Merchant listing", "Product", "name image")
IMAGE_METADATA = Feature(
    "Image metadata", "ImageObject", "contentUrl|url creator|creditText|copyrightNotice|license"
)
CAROUSEL = Feature("Carousel", "ItemList", "itemListElement")
IN_CAROUSELS = frozenset({"Course", "Movie", "Recipe", "Restaurant"})

CAN_CARRY_STARS = frozenset(
    "Book Course CreativeWorkSeason CreativeWorkSeries Episode Event Game HowTo MediaObject Movie"
    " MusicPlaylist MusicRecording Organization Product SoftwareApplication".split()
)
"""With their subtypes, such as LocalBusiness and Recipe."""
NO_PUBLIC_EVENTS = frozenset({"UserInteraction", "PublicationEvent", "DeliveryEvent"})
"""Events by descent only: a comment, a broadcast, a delivery."""

RETIRED = {
    "FAQPage": "FAQ results",
    "HowTo": "how-to results",
    "CourseInstance": "course info results",
    "Occupation": "estimated salary results",
    "SpecialAnnouncement": "special announcements",
    "ClaimReview": "fact check results",
    "SearchAction": "the sitelinks search box",
}
