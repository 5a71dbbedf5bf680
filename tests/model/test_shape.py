import pytest

from superspider.model.urls.actions import changes_state
from superspider.model.urls.series import series_of
from superspider.model.urls.shape import repeats_itself

SITE = "https://example.com"


@pytest.mark.parametrize(
    "target",
    [
        "/logout",
        "/account/sign-out/",
        "/users/sign_out",
        "/wp-login.php?action=logout&_wpnonce=1",
        "/index.php?title=Special:UserLogout",
        "/posts/7/delete",
        "/item.php?delete=7",
        "/delete-account",
        "/shop/?add-to-cart=7",
        "/cart/add?id=7",
        "/account/logout_user",
        "/delete_address/3",
        "/api/deleteOrder?id=4",
        "/cart.php?add=5",
        "/cart?action=add&id=5",
        "/cart/?remove_item=7",
    ],
)
def test_links_that_change_state(target):
    assert changes_state(SITE + target)


@pytest.mark.parametrize(
    "target",
    ["/blog/how-to-delete-cookies", "/catalogoutlet", "/cart", "/blogoutreach", "/removals"],
)
def test_links_that_only_sound_like_it(target):
    assert not changes_state(SITE + target, "Remove limescale")


@pytest.mark.parametrize(
    "anchor", ["Log out (me)", "Add to shopping cart", "Empty cart", "Delete", "Remove this item"]
)
def test_the_anchor_can_give_it_away(anchor):
    assert changes_state(f"{SITE}/session?x=1", anchor)


@pytest.mark.parametrize(
    ("path", "repeats"),
    [
        ("/shop/shop/shop/shop", True),
        ("/ab/cd/ab/cd/ab/cd/ab/cd", True),
        ("/1/1/1/1", False),
        ("/docs/api/docs/api", False),
    ],
)
def test_repeating_paths(path, repeats):
    assert repeats_itself(SITE + path) is repeats


@pytest.mark.parametrize(
    ("target", "series"),
    [
        ("/blog/page/2/", "/blog/"),
        ("/c?colour=red&page=3", "/c?colour=red"),
        ("/product/2", None),
        ("/?p=12", None),
    ],
)
def test_series(target, series):
    assert series_of(SITE + target) == (series and SITE + series)
