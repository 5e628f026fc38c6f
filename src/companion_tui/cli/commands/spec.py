import click

from companion_tui.cli.spec import building, correcting, reading, scoring, testing


@click.group(
    "spec",
    commands=[
        building.build,
        reading.show,
        reading.compare,
        reading.export,
        correcting.strike,
        correcting.reword,
        correcting.add,
        correcting.restore,
        testing.test,
        scoring.packet,
        scoring.score,
        scoring.report,
    ],
)
def command() -> None:
    """Build, read, correct and test an account of how a person reasons.

    \b
    Examples:
      companion spec build nora --at 1945 --model local
      companion spec show nora --at 1945
      companion spec test nora --at 1945 --model local --questions 6
      companion spec report judgments.csv --baseline C5
    """
