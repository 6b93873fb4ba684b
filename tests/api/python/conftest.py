import pytest
from pictures import SLIDE


@pytest.fixture
def slide():
    import baton

    return lambda **options: baton.Pipeline("slide", sources={"slide": SLIDE}, **options)
