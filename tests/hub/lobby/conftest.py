import pytest

pytest.register_assert_rewrite("tests.hub.lobby.visit")
