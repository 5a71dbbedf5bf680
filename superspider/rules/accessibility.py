"""The Accessibility tab: a rule for each of axe-core's. Some also run without a browser."""

from superspider.inputs.config.model import Config
from superspider.model.facts.browser import HTML_ENGINE, Accessibility
from superspider.rules.registry import OPPORTUNITY, WARNING, Scope, Tab

TAB = Tab(
    "accessibility", "Accessibility", Scope.PAGE, "accessibility_violations accessibility_engine"
)
WITHOUT_A_BROWSER = """
    area-alt button-name color-contrast document-title duplicate-id-aria empty-heading frame-title
    heading-order html-has-lang html-lang-valid image-alt input-button-name input-image-alt label
    landmark-no-duplicate-main landmark-one-main link-name listitem meta-viewport
    page-has-heading-one select-name tabindex
""".split()
# Why it matters and the fix, then each rule with its title. A * marks a best practice.
_FAMILIES = {
    (
        "A screen reader has nothing to say for it.",
        "Give it text, alt text, a label or an aria-label.",
    ): """
        area-alt Image map area has no alt text
        aria-command-name ARIA button or link has no name
        aria-dialog-name* Dialog has no name
        aria-input-field-name ARIA field has no name
        aria-meter-name Meter has no name
        aria-progressbar-name Progress bar has no name
        aria-tab-name Tab has no name
        aria-toggle-field-name ARIA toggle has no name
        aria-tooltip-name Tooltip has no name
        aria-treeitem-name* Tree item has no name
        button-name Button has no name
        document-title Document has no title
        empty-heading* Heading has no text
        empty-table-header* Table header has no text
        frame-title Frame has no title
        image-alt Image has no text alternative
        input-button-name Input button has no name
        input-image-alt Image button has no alt text
        label Form field has no label
        label-title-only* Form field is named only by a tooltip
        link-name Link has no name
        object-alt Embedded object has no text alternative
        role-img-alt Element with the img role has no name
        select-name Drop-down list has no label
        summary-name Summary has no text
        svg-img-alt SVG image has no name
        video-caption Video has no captions
    """,
    (
        "Assistive software misreports it, or leaves it out.",
        "Use the native element, or the roles and attributes as ARIA defines them.",
    ): """
        aria-allowed-attr ARIA attribute does not suit its role
        aria-allowed-role* Role does not suit its element
        aria-braille-equivalent Braille label has no ordinary one
        aria-conditional-attr ARIA attribute is used where it is ignored
        aria-deprecated-role Role is deprecated
        aria-hidden-body The whole body is hidden from screen readers
        aria-hidden-focus Hidden element takes the focus
        aria-prohibited-attr ARIA attribute is forbidden on its element
        aria-required-attr Role lacks an attribute that it needs
        aria-required-children Role lacks the children that it needs
        aria-required-parent Role lacks the parent that it needs
        aria-roles Role does not exist
        aria-text* Text role holds a control
        aria-valid-attr ARIA attribute does not exist
        aria-valid-attr-value ARIA attribute has a bad value
        autocomplete-valid Autocomplete has a bad value
        duplicate-id-aria An id that a label refers to is used twice
        form-field-multiple-labels Form field has several labels
        frame-title-unique Frames share a title
        image-redundant-alt* Alt text repeats the text beside it
        nested-interactive Control lies inside another
        presentation-role-conflict* Decorative element is also interactive
    """,
    (
        "People who move by headings, landmarks, lists and tables lose their way.",
        "Make the markup match the page's visible structure.",
    ): """
        definition-list Definition list holds other elements
        dlitem Term or definition lies outside a list
        heading-order* Heading skips a level
        landmark-banner-is-top-level* Banner lies inside another landmark
        landmark-contentinfo-is-top-level* Footer landmark lies inside another
        landmark-main-is-top-level* Main landmark lies inside another
        landmark-no-duplicate-banner* Page has several banners
        landmark-no-duplicate-contentinfo* Page has several footer landmarks
        landmark-no-duplicate-main* Page has several main landmarks
        landmark-one-main* Page has no main landmark
        landmark-unique* Landmarks cannot be told apart
        list List holds other elements than items
        listitem List item lies outside a list
        page-has-heading-one* Page has no top-level heading
        region* Content lies outside every landmark
        scope-attr-valid* Table header has a bad scope
        table-duplicate-name* Table's caption repeats its summary
        td-headers-attr Cell refers to a header that is not there
        th-has-data-cells Table header has no cells
    """,
    (
        "People who use a keyboard cannot reach it, or reach it out of turn.",
        "Let every control take the focus, in the order of the page.",
    ): """
        accesskeys* Access key is used twice
        bypass Page has no way to skip its menus
        frame-focusable-content Frame with controls is out of the tab order
        scrollable-region-focusable Scrolling area cannot take the focus
        server-side-image-map Image map needs a mouse
        skip-link* Skip link leads nowhere
        tabindex* Tab order is forced
    """,
    (
        "People with low vision cannot make it out.",
        "Raise the contrast, rely on more than colour, and let text be enlarged.",
    ): """
        avoid-inline-spacing Text spacing cannot be adjusted
        color-contrast Text has too little contrast
        link-in-text-block Link differs from its text only by colour
        meta-viewport Zoom is switched off
        meta-viewport-large* Zoom is limited
    """,
    (
        "A screen reader pronounces the text in the wrong language.",
        "Give it a valid lang attribute.",
    ): """
        html-has-lang Page names no language
        html-lang-valid Page's language is not valid
        html-xml-lang-mismatch Page names two languages
        valid-lang Element's language is not valid
    """,
    (
        "It moves or sounds by itself, and some people cannot stop it in time.",
        "Remove it, or let the visitor start it.",
    ): """
        blink Text blinks
        marquee Text scrolls by itself
        meta-refresh Page reloads on a timer
        no-autoplay-audio Sound plays by itself
    """,
}
_NAMED = [
    line.split()[0].rstrip("*")
    for rules in _FAMILIES.values()
    for line in rules.strip().splitlines()
]


def _rule(name: str, where: str, title: str, why: str, fix: str) -> None:
    is_practice, name = name.endswith("*"), name.rstrip("*")

    def requires(config: Config) -> str | None:
        if not config.accessibility:
            return "it needs --accessibility"
        return None if config.renders or name in WITHOUT_A_BROWSER else "it needs --render"

    TAB.site_rule(
        f"accessibility_{name.replace('-', '_')}",
        name.replace("-", "_"),
        OPPORTUNITY if is_practice else WARNING,
        needs=(Accessibility,),
        requires=requires,
        title=title,
        why=why,
        fix=fix,
        says="{selector} ({rule_id}, {impact}, {reference})",
        sql=f"""
            SELECT url_id, selector, rule AS rule_id, impact, line,
                   iif(wcag = '', 'best practice', 'WCAG ' || wcag) AS reference
            FROM violations JOIN scope USING (url_id) WHERE {where}
        """,
        unmeasured=f"""
            SELECT url_id, iif(accessibility_engine = '{HTML_ENGINE}', 'it takes a browser',
                               'axe-core leaves it to a person')
            FROM scope JOIN accessibility USING (url_id) WHERE instr(undecided, '"{name}"')
            OR accessibility_engine = '{HTML_ENGINE}' AND {name not in WITHOUT_A_BROWSER}
        """,
    )


for (_why, _fix), _rules in _FAMILIES.items():
    for _name, _title in (line.split(maxsplit=1) for line in _rules.strip().splitlines()):
        _rule(_name, f"rule = '{_name.rstrip('*')}'", _title, _why, _fix)
_rule(
    "other",
    f"rule NOT IN {tuple(_NAMED)}",
    "Another rule of axe-core is broken",
    "Some people cannot use that part of the page.",
    "Look the rule up in axe-core's documentation.",
)
