import pytest

from tests.support.specs import LETTERS


@pytest.fixture
def persona(make_persona):
    return make_persona(*LETTERS, name="Ada Quill")
