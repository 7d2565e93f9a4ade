"""Fixtures for every test."""

from pathlib import Path

import pytest


@pytest.fixture
def published_data():
    """The folder of published data sets, which may not be redistributed with the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published data sets are not beside the checkout")
    return folder
