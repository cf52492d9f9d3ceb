import random

import pytest

from tests.support.planning import random_problem
from tunegate.controller.mdp import Option, Problem
from tunegate.controller.planner import plan
from tunegate.plugins.paper_utility import PaperUtility, Prices

ODDS = (0.185, 0.63, 0.185)
NOTHING = {"m": 0.0}


def brute_force(problem, step=0, since=None, last=None, budget=None):
    """The expected cost of each move, by walking the whole tree of moves and outcomes."""
    budget = problem.budget if budget is None else budget
    utility = problem.utility

    def mean(cost, branches):
        return sum(p * cost(gain) for p, gain in zip(ODDS, branches, strict=True)) if branches else 0

    def missed(at, by=problem.options):
        return max((it.chance * mean(utility.missing, it.branches(at, since)) for it in by), default=0)

    def running(at, started=since, landed=last):
        if not landed:
            return utility.running(at, NOTHING)
        option, outcome = landed
        gain = (option.branches(at if option.varies else started, None) or [NOTHING] * 3)[outcome]
        return option.chance * utility.running(at, gain) + (1 - option.chance) * utility.running(at, NOTHING)

    def best(*state):
        return min(brute_force(problem, *state).values()) if state[0] < problem.horizon else 0

    def start(option):
        lands = step + option.latency
        cost = mean(lambda gain: utility.acting(option.price, gain), option.branches(step, since))
        cost += sum(missed(at) + running(at) for at in range(step, min(lands, problem.horizon)))
        if lands >= problem.horizon:
            return cost

        def onward(outcome):
            landed = option, outcome
            return (1 - option.late) * running(lands, step, landed) + best(lands + 1, step, landed, budget - 1)

        return (
            cost + missed(lands) - missed(lands, [option]) + option.late * running(lands) + mean(onward, range(3))
        )

    moves = {"nop": missed(step) + running(step) + best(step + 1, since, last, budget)}
    return moves | {each.name: start(each) for each in problem.options if budget and each.branches(step, since)}


@pytest.mark.parametrize("seed", range(120))
def test_storm_agrees_with_brute_force(seed):
    chance = random.Random(seed)
    problem = random_problem(
        seed, chance.randint(1, 6), tactics=chance.randint(0, 3), budget=chance.randint(0, 3), on_a_stream=True
    )
    expected, found = brute_force(problem), plan(problem)
    assert found.costs == pytest.approx(expected, rel=1e-6)
    assert expected[found.tactic] == pytest.approx(min(expected.values()), rel=1e-6)
    assert "tactic 0" not in found.model


def paper_plan(gains, horizon=1, budget=1, latency=0, **prices):
    branches = [{"chrf": gain} for gain in gains]
    option = Option(
        "finetune", prices.get("cost", 1), latency, lambda step, since: branches if since is None else None
    )
    return plan(Problem([option], PaperUtility(Prices(**prices)), ["chrf"], horizon, budget))


def test_one_step_is_the_papers_formula():
    found = paper_plan((0.1, 2, 5), cost=1, regret=3, missed_opportunity=4)
    assert found.costs == pytest.approx({"finetune": 1 + 3 * 0.185, "nop": 4 * 0.815})
    assert found.tactic == "finetune"


def test_horizon_latency_and_budget_each_turn_the_choice():
    assert paper_plan((2, 3, 4), cost=5).tactic == "nop"
    assert paper_plan((2, 3, 4), cost=5, horizon=5).tactic == "finetune"
    assert paper_plan((2, 3, 4), cost=5, horizon=5, latency=3).tactic == "nop"
    assert paper_plan((2, 3, 4), cost=5, horizon=5, budget=0).costs == pytest.approx({"nop": 10})


@pytest.mark.parametrize(
    ("gains", "changes", "chance"),
    [((0, 0, 0), {}, 0), ((0, 0, 3), {}, 0.185), ((0, 2, 3), {"latency": 2}, 0.815), ((1, 2, 3), {"cost": 11}, 0)],
)
def test_the_chance_that_it_pays(gains, changes, chance):
    assert paper_plan(gains, horizon=5, **changes).chances == pytest.approx({"finetune": chance})


def test_by_default_a_long_shot_is_not_taken():
    assert paper_plan((0, 0, 3), horizon=5).tactic == "nop"


@pytest.mark.parametrize(("paying", "tactic"), [(2, "nop"), (9, "try")])
def test_a_near_miss_of_the_threshold_is_priced_by_its_real_chance(paying, tactic):
    spread = [{"m": 0.0}] * (20 - paying) + [{"m": 1.0}] * paying
    three = [{"m": 0.0}, {"m": 0.0}, {"m": 1.0}]
    option = Option("try", 1, 0, lambda _, since: three if since is None else None, lambda *_: spread)
    solved = plan(Problem([option], PaperUtility(Prices()), ["m"], 5, 1))
    assert (solved.tactic, solved.chances["try"]) == (tactic, pytest.approx(paying / 20))
    assert solved.costs["try"] == pytest.approx(1 + 2 * (1 - paying / 20))
