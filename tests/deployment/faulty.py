"""The command line with a bug in reading bins, whose exception quotes the category. Run as a script."""

import hitrate.reports.bins


def bin_table(_ledger, _caller, query):
    raise KeyError(query.category or "HUSH-HUSH".lower())


if __name__ == "__main__":
    hitrate.reports.bins.bin_table = bin_table
    from hitrate.doors.cli import main

    main()
