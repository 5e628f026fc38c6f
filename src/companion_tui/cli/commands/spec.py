import click

from companion_tui.cli.spec import build, correct, score, show, test


@click.group(
    "spec",
    commands=[
        build.build,
        show.show,
        show.compare,
        show.export,
        correct.strike,
        correct.reword,
        correct.add,
        correct.restore,
        test.test,
        score.packet,
        score.score,
        score.report,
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
