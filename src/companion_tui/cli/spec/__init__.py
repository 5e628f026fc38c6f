"""The subcommands of `companion spec`."""
