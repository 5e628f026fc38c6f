import pytest

from tests.support.studies import answered_study, echo, new_study, writer


@pytest.fixture
def persona(make_persona):
    return writer(make_persona)


@pytest.fixture
def server(serve):
    return serve(echo)


@pytest.fixture
def draft(run, tmp_path, persona, server):
    return new_study(run, tmp_path / "study", persona, server)


@pytest.fixture
def answered(run, tmp_path, persona, server):
    return answered_study(run, tmp_path / "study", persona, server)
