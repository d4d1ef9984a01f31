"""python -m benchmarks.judges {quality,speed,orders} --help"""

import argparse
import sys

from benchmarks.judges import orders, quality, speed
from hitrate.domain.errors import HitrateError

parser = argparse.ArgumentParser(prog="python -m benchmarks.judges")
commands = parser.add_subparsers(required=True)
for name, module in {"quality": quality, "speed": speed, "orders": orders}.items():
    command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
    module.add_arguments(command)
    command.set_defaults(run=module.run)

arguments = parser.parse_args()
try:
    arguments.run(arguments)
except (HitrateError, OSError) as error:
    sys.exit(str(error))
