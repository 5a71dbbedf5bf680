from superspider.inputs.config.browser_files import axe_source
from superspider.rules.accessibility import AXE_IDS
from superspider.rules.registry import RULES


def test_every_axe_id_is_a_rule_of_the_axe_core_that_we_ship(browser):
    page = browser.new_page()
    page.evaluate(axe_source())
    tags = {rule["ruleId"]: rule["tags"] for rule in page.evaluate("axe.getRules()")}
    assert set(AXE_IDS) - set(tags) == set()
    practices = {
        id
        for id in AXE_IDS
        if RULES[f"accessibility_{id.replace('-', '_')}"].severity == "opportunity"
    }
    assert practices == {id for id in AXE_IDS if "best-practice" in tags[id]}
