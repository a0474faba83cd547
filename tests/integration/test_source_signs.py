"""The quick search of a file's bytes lets through all that the parser would find."""

import pytest

from importtrace._source.references import references_in
from importtrace._source.signs import Signs

HEAD = "import shop.cart as other\nfrom shop import cart\n"


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("read", "cart.http.get()"),
        ("read", "from shop.cart import a, http"),
        ("read", "from shop.cart \\\n  import a, \\\n http"),
        ("read", "# import (\nfrom shop.cart import (a,  # :)\n http)"),
        ("read", "ENTRY = 'shop.cart:http'"),
        ("read", "getattr(cart, 'http')"),
        ("replaced", "cart.http = 1"),
        ("replaced", "for cart.http in []: pass"),
        ("replaced", "del cart.http"),
        ("replaced", "patch('shop.cart.http')"),
        ("replaced", "patch('shop.cart.' 'http')"),
        ("replaced", 'patch.object(cart, "http")'),
        ("replaced", "patch.multiple(cart, http=1)"),
        ("assigned", "cart.http += 1"),
        ("implied", "other.http.get()"),
    ],
)
def test_a_reference_has_a_sign(kind, text):
    data = f"{HEAD}{text}\n".encode()
    assert "shop.cart.http" in references_in(data, "user", "")[kind]
    assert Signs(kind, "cart", "http").are_in(data)


@pytest.mark.parametrize(
    "text", ["cart.http.get()", "self.http = f(http=1)", "'http://a'", "from cart.http import a"]
)
def test_a_mere_use_is_no_sign_of_a_patch(text):
    assert not Signs("replaced", "cart", "http").are_in(f"\n{text}\n".encode())
