import pytest

from tests.clients.web.board_host import PHONE, MountedBoard, open_host
from tests.clients.web.board_matches import match_called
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


@pytest.fixture(scope="module")
def board_page(browser):
    page = open_host(browser)
    yield page
    page.context.close()


@pytest.fixture
def mount(board_page):
    """Mounts a match's board, at a phone's size by default. No script may fail, nor the policy be broken."""
    errors = []

    def record_error(problem):
        errors.append(str(problem))

    def mount_board(match, size=PHONE, motion="reduce"):
        board_page.set_viewport_size(size)
        board_page.emulate_media(reduced_motion=motion)
        board = MountedBoard(board_page, match_called(match) if isinstance(match, str) else match)
        board.deliberately()
        return board

    for kind in ("console", "pageerror"):
        board_page.on(kind, record_error)
    yield mount_board
    for kind in ("console", "pageerror"):
        board_page.remove_listener(kind, record_error)
    assert errors == []
