import uuid

import pytest

from delve_bots import Client


@pytest.fixture
def stub(server):
    with Client(server) as client:
        yield client.stub


@pytest.fixture
def token():
    return uuid.uuid4().hex
