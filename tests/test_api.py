"""docs/api.md lists every public name, with the signature that it really has."""

import dataclasses
import inspect
import re
from pathlib import Path

import sawtree

DOCS = Path(__file__).parent.parent / "docs"
PAGE = (DOCS / "api.md").read_text("utf-8")


def signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return f"{name}{inspect.Signature(bare)}".replace("'", '"')


def entries(module):
    """Results and exceptions go by their names; what a user calls has its arguments too."""
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            yield from entries(thing)
        elif inspect.isfunction(thing):
            yield signature(name, thing)
        elif not inspect.isclass(thing) or issubclass(thing, Exception):
            yield name
        else:
            yield name if dataclasses.is_dataclass(thing) else signature(name, thing)
            for member, method in inspect.getmembers(thing, inspect.isfunction):
                if method.__module__.startswith("sawtree") and not member.startswith("_"):
                    yield signature(member, method)


def missing_from(page):
    return {e for e in entries(sawtree) if not re.search(rf"[`.]{re.escape(e)}[`(]", page)}


def test_every_public_name_is_listed():
    assert not missing_from(PAGE), "\n".join(sorted(missing_from(PAGE)))


def test_a_lost_name_or_argument_is_noticed():
    assert "Claim" in missing_from(PAGE.replace("`Claim`", ""))
    assert "limit(J, h)" in missing_from(PAGE.replace("limit(J, h)", "limit(J)"))


def test_every_link_in_the_docs_leads_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                assert anchor in anchors, (page.name, file, anchor)
