"""What `delve play` tells a server that is not the player's own."""

import pytest

from delve_hub.lobby.service import LobbyService
from delve_server.routing import token_of
from tests.clients.play.console import Console
from tests.hub.lobby.client import lobby_here
from tests.support import delve

LOGIN = {"LOGNAME": "mysecretlogin"}


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """Yields a server, and the token and the name of each request for a table that it gets."""

    create, requests = LobbyService.create_table, []

    async def create_table(self, request, context):
        requests.append((token_of(context), request.name))
        return await create(self, request, context)

    monkeypatch.setattr(LobbyService, "create_table", create_table)
    monkeypatch.delenv("DELVE_SERVER", raising=False)
    with lobby_here(tmp_path) as visitor:
        yield visitor.target, requests


@pytest.mark.slow
def test_the_leagues_token_goes_only_to_its_own_server_and_the_login_name_to_none(heard):
    target, requests = heard
    table, league = ["--game=uncharted", "--players=1"], LOGIN | {"DELVE_TOKEN": "dlv_secret"}
    delve("play", "--server", target, *table, input="", env=league | {"DELVE_SERVER": "127.0.0.1:1"})
    delve("play", "--server", target, *table, input="", env=league)
    delve("play", *table, input="", env=league | {"DELVE_SERVER": target})
    assert requests == [(None, "Player"), (None, "Player"), ("dlv_secret", "Player")]


@pytest.mark.slow
def test_no_other_command_sends_the_leagues_token_elsewhere(heard):
    league = {"DELVE_TOKEN": "dlv_secret", "DELVE_SERVER": "127.0.0.1:1"}
    refusal = delve("bot", "run", "random", "--server", heard[0], env=league, status=2).stderr
    assert "needs your token" in refusal


@pytest.mark.slow
def test_a_person_is_asked_for_a_name_until_it_is_one(heard):
    target, requests = heard
    with Console("--server", target, "--plain", "--game=uncharted", "--players=1", env=LOGIN) as console:
        console.see("What name should others see")
        console.press("x" * 65, "\n")
        console.see("What name should(?s:.*)What name should")
        console.press("Ada\n")
        console.see("Choose 1 to")
        console.leave("\x04")
    assert requests == [(None, "Ada")]
    assert LOGIN["LOGNAME"] not in console.written.decode().lower()
