import pytest

from tests.clients.web.visitor import Visitor, chromium, web_server


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The address of a real `delve serve`'s page."""
    with web_server(f"--tables={tmp_path_factory.mktemp('tables')}") as (address, running):
        yield address
        running.process.terminate()
        assert running.process.wait(timeout=60) == 0
        assert "Traceback" not in running.process.stderr.read()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address as a newcomer. No script may fail there, nor the policy be broken."""
    visitors = []

    def open_page(address, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
