"""Fine-tunes that do not continue the served version: `retrain`, `transfer` and `unlearn`."""

from dataclasses import replace

from tunegate.core import BASE, Example, Situation, Start, Survey, Terms, Version
from tunegate.plugins.finetune.tactic import Finetune

_PRICE_OF_A_RETRAIN = 1.5
_GROWTH_FOR_A_RETRAIN = 1.5
_UNLEARNED_SHARE = 1 / 3
_LEAST_PAIRS_TO_TRANSFER = 20
_PAIRS_TO_CHOOSE_ON = 64


def _runs(situation: Situation) -> list[Version]:
    return [
        it for it in situation.versions.records if it.domain == situation.domain and it.newest and not it.withdrawn
    ]


class _Restart(Finetune):
    learns_like = Finetune.name

    def terms(self, situation: Situation) -> Terms:
        return replace(super().terms(situation), min_new=0)


class Retrain(_Restart):
    """From the base model, on all of a domain's data. It pays where runs that each gained too little add up."""

    name = "retrain"
    needs_all_data = True

    def terms(self, situation: Situation) -> Terms:
        return replace(super().terms(situation), price=_PRICE_OF_A_RETRAIN)

    def start(self, survey: Survey) -> Start | None:
        situation, pairs = survey.situation, [*survey.situation.old, *survey.situation.new]
        offered = pairs and (survey.insisted or self._is_due(situation, len(pairs)))
        return Start(BASE, replace(situation, new=pairs, old=[])) if offered else None

    def _is_due(self, situation: Situation, total: int) -> bool:
        shelf, runs = situation.versions, _runs(situation)
        if not runs or runs[-1].name not in shelf.names:  # that would bring back what was rolled back
            return False
        learned = sum(it.recipe.get("new_pairs", 0) for it in shelf.lineage(shelf.serving) if it in runs)
        from_base = max((it.recipe.get("new_pairs", 0) for it in runs if it.parent == BASE), default=0)
        least = max(
            self._options.min_new_pairs, _GROWTH_FOR_A_RETRAIN * from_base, learned / (1 - _UNLEARNED_SHARE)
        )
        return len(situation.old) > learned and total >= least


class Transfer(_Restart):
    """A domain's first fine-tune, from the adapter that does best on its pairs."""

    name = "transfer"

    def start(self, survey: Survey) -> Start | None:
        situation, shelf = survey.situation, survey.situation.versions
        is_first = not situation.old and len(situation.new) >= _LEAST_PAIRS_TO_TRANSFER
        if not (situation.new and (is_first or survey.insisted)):
            return None

        def is_foreign(name: str) -> bool:
            return any(it.newest and it.domain != situation.domain for it in shelf.lineage(name))

        sample, adapters = (
            situation.new[:_PAIRS_TO_CHOOSE_ON],
            [*filter(is_foreign, (shelf.serving, *shelf.contenders()))],
        )
        if not adapters:
            return None
        names = adapters if survey.insisted else [shelf.serving, *adapters]
        best = max(names, key=lambda name: survey.score(survey.outputs(name, sample), sample))
        is_a_finetune = best == shelf.serving and len(situation.new) >= self._options.min_new_pairs
        return Start(best, situation) if best in adapters and (survey.insisted or not is_a_finetune) else None


class Unlearn(_Restart):
    """Goes back to the last version that never had the deleted pairs, and learns the others again."""

    name = "unlearn"
    needs_all_data = True

    def start(self, survey: Survey) -> Start | None:
        situation, shelf = survey.situation, survey.situation.versions
        latest = [it.name for it in _runs(situation)[-1:] if it.name in shelf.names]
        spoilt = next((name for name in (shelf.serving, *latest) if name in shelf.tainted), None)
        if not (spoilt or survey.insisted):
            return None
        clean = [it for it in shelf.lineage(shelf.serving) if it.name not in shelf.tainted]
        newest = max((it.newest or 0 for it in clean if it.domain == situation.domain), default=0)
        old: list[Example] = [each for each in situation.old if each.id <= newest]
        new = [each for each in situation.old if each.id > newest] + [*situation.new]
        parent, note = clean[0].name if clean else BASE, {"in_place_of": spoilt}
        return Start(parent, replace(situation, new=new, old=old), note) if new else None
