"""The `companion` command."""


def main() -> None:
    from companion_tui.cli.root import companion

    companion(prog_name="companion")
