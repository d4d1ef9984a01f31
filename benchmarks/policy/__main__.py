"""python -m benchmarks.policy {cases,proofs,failures,replay,speed,backlog} --help"""

import argparse

from benchmarks.policy import backlog, cases, failures, proofs, replay, speed

parser = argparse.ArgumentParser(prog="python -m benchmarks.policy")
commands = parser.add_subparsers(required=True)
modules = {"cases": cases, "proofs": proofs, "failures": failures, "replay": replay, "speed": speed, "backlog": backlog}
for name, module in modules.items():
    command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
    command.add_argument("--seed", type=int, default=1)
    module.add_arguments(command)
    command.set_defaults(run=module.run)

arguments = parser.parse_args()
arguments.run(arguments)
