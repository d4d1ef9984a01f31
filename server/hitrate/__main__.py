"""`python -m hitrate`."""

from hitrate.doors.cli import main

if __name__ == "__main__":
    main()
