"""Plan: Storm finds the first move with the least expected cost over the horizon."""

import tempfile
from dataclasses import dataclass

import stormpy

from tunegate.controller.mdp import GOAL, PAYING, WAIT, Problem, start_action, write_prism
from tunegate.core import NOP

_TIE = 1e-9


@dataclass(frozen=True)
class Plan:
    tactic: str
    costs: dict[str, float]
    """For each possible first move, the expected cost if every later move is the best one."""
    chances: dict[str, float]
    """For each tactic that can start now, the probability that it pays."""
    model: str


def plan(problem: Problem) -> Plan:
    text = write_prism(problem)
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        file.write(text)
        file.flush()
        program = stormpy.parse_prism_program(file.name, simplify=False)
    goal, paying = stormpy.parse_properties(f"{GOAL}; {PAYING}", program)
    options = stormpy.BuilderOptions([goal, paying])
    options.set_build_choice_labels(True)
    model = stormpy.build_model(program, options=options)
    values, odds = (stormpy.model_checking(model, each) for each in (goal, paying))

    # Actions are numbered, so that no name a user or a plugin chose reaches the model's text.
    tactics = {WAIT: NOP} | {start_action(number): each.name for number, each in enumerate(problem.options, 1)}
    rewards = model.reward_models["cost"]
    [first] = model.initial_states
    costs, chances = {}, {}
    for action in model.states[first].actions:
        [label] = action.labels
        onward = sum(step.value * values.get_value(step.column) for step in action.transitions)
        costs[tactics[label]] = rewards.get_state_action_reward(model.get_choice_index(first, action.id)) + onward
        if label != WAIT:
            chances[tactics[label]] = sum(step.value * odds.get_value(step.column) for step in action.transitions)
    cheapest = min(costs, key=costs.__getitem__)
    return Plan(NOP if costs[NOP] <= costs[cheapest] + _TIE else cheapest, costs, chances, text)
