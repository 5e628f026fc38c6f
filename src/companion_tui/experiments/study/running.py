"""From a seal to the units that the runner asks."""

from companion_tui.base.errors import CheckFailed
from companion_tui.experiments.study.conditions import build_request
from companion_tui.experiments.study.seal import intact_seal
from companion_tui.experiments.study.sealing import Connect
from companion_tui.experiments.study.study import Study
from companion_tui.experiments.study.trust import check_chosen
from companion_tui.providers.workload import Unit


def sealed_units(study: Study, connect: Connect) -> list[Unit]:
    """Raises `CheckFailed` unless each request is, to the letter, the one that was sealed."""
    seal = intact_seal(study)
    for named in study.protocol.models:
        check_chosen(study, named)
    models = {named.name: connect(named) for named in study.protocol.models}
    units = []
    for planned in seal.units:
        model = models[planned.model]
        units.append(Unit(planned.key, model, build_request(study, planned, model)))
        if units[-1].id != planned.id:
            raise CheckFailed(
                f"The request for {planned.label} is not the one that was sealed.",
                f"Run it with Companion {seal.version}, or amend the seal.",
            )
    return units


async def prepared(units: list[Unit]) -> list[Unit]:
    """With their models told where requests would go, which an estimate needs to know."""
    for model in dict.fromkeys(unit.model for unit in units):
        await model.prepare()
    return units
