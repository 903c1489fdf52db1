import subprocess

import pytest

from tests.browser.test_site import PAGES, PHONE

pytestmark = [pytest.mark.browser, pytest.mark.release]

SERIOUS = """async () => (await axe.run("article")).violations
    .filter(fault => ["serious", "critical"].includes(fault.impact))
    .flatMap(fault => fault.nodes.map(node => `${fault.id}: ${node.html.slice(0, 120)}`))"""


@pytest.fixture(scope="session")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    subprocess.run(
        ["npm", "install", "--silent", "--prefix", folder, "axe-core@4.14.1"], check=True
    )
    return folder / "node_modules" / "axe-core" / "axe.min.js"


@pytest.mark.parametrize("viewport", [{"width": 1280, "height": 900}, PHONE], ids=["desk", "phone"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", PAGES)
def test_axe_finds_no_serious_fault(visit, axe, name, scheme, viewport):
    page = visit(name, color_scheme=scheme, viewport=viewport)
    page.add_script_tag(path=axe)
    page.evaluate("globalThis.MathJax?.startup?.promise")
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    page.wait_for_timeout(600)  # the theme waits 300 ms before it marks what scrolls
    assert page.evaluate(SERIOUS) == []
