"""An author at the page for entering a bot."""

from playwright.sync_api import expect

from delve_hub.league import invitations
from tests.clients.web.visitor import Visitor


def send(visitor, path):
    """Chooses a file in the upload form that is shown, and sends it. Returns the response, for its status."""
    visitor.page.get_by_label("Your bot's file").set_input_files(path)
    with visitor.page.expect_response(lambda response: "/Submit" in response.url) as answered:
        visitor.click(visitor.button("Upload"))
    return answered.value


def upload(browser, site, token, path):
    """Follows an invitation, and uploads a bot.py or a zip. Returns once the league has stored it."""
    visitor = Visitor(browser, invitations.link(site, token))
    try:
        assert send(visitor, path).ok, visitor.region("Upload").inner_text()
        expect(visitor.region("Latest upload")).to_be_visible()
        assert visitor.errors == []
    finally:
        visitor.page.context.close()
