from pathlib import Path

import pytest


@pytest.fixture
def public_data() -> Path:
    folder = Path(__file__).resolve().parents[3] / "shared" / "data" / "ratings"
    if not folder.is_dir():
        pytest.skip(f"the public results are not in {folder}")
    return folder
