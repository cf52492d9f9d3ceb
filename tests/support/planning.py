"""Random planning problems."""

import random
from dataclasses import dataclass

from tunegate.controller.mdp import Option, Problem
from tunegate.core import Unit


@dataclass
class Demanding:
    """A utility in which every term counts, and running costs depend on the step."""

    levels: list[float]

    def acting(self, price, gain):
        return price + 1.5 * (gain["m"] < 1)

    def missing(self, gain):
        return max(0.0, gain["m"] - 1)

    def running(self, step, gained):
        return max(0.0, self.levels[step] - gained["m"])


def random_problem(seed, horizon, tactics, budget, possible=0.8, on_a_stream=False):
    chance = random.Random(seed)

    def option(number):
        table = {
            (step, since): [{"m": gain} for gain in sorted(chance.uniform(-1, 4) for _ in range(3))]
            for step in range(horizon)
            for since in (None, *range(step))
            if chance.random() < possible
        }
        name = f'tactic {number}"]; endmodule'
        terms = chance.uniform(0, 3), chance.randint(0, 2), lambda *moment: table.get(moment)
        if not (on_a_stream and seed % 2):
            return Option(name, *terms)
        return Option(name, *terms, late=chance.random(), varies=chance.random() < 0.5, chance=chance.random())

    utility = Demanding([chance.uniform(0, 3) for _ in range(horizon)])
    return Problem([option(number) for number in range(tactics)], utility, ["m"], horizon, budget)


def store(workspace, examples, test):
    workspace.knowledge.ledger.add_import("probe", [Unit(*each) for each in examples], "", test=test, preview=False)
