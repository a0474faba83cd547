"""The parts of a namespace package."""

from support.scripted import ask, by_name, record, show


def test_each_part_has_its_own_owner(python, tmp_path):
    files = {
        "main.py": "import sys\nsys.path.append('env/site-packages')\n"
        "import acme.cloud.store, acme.shop, plain.part\n",
        "env/site-packages/acme/cloud/store/__init__.py": "from . import blob\n",
        "env/site-packages/acme/cloud/store/blob.py": "",
        **dict.fromkeys(("acme/shop.py", "plain/__init__.py", "plain/part.py"), ""),
    }
    trace = record(python, tmp_path, files)
    packages = by_name(ask("report", trace)["packages"])
    assert (packages["acme"]["module_count"], packages["plain"]["parts"]) == (5, [])
    assert {
        part["name"]: (part["owner"], part["module_count"], part["retained_modules"])
        for part in packages["acme"]["parts"]
    } == {"acme.cloud.store": ("installed", 2, 2), "acme.shop": ("user", 1, 1)}
    text = show("report", trace, "--show", "packages")
    assert "acme.shop 1 module, yours" in text and "acme 5 modules\n" in text
