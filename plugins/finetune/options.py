"""The `[plugins.finetune]` table."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from tunegate.core import Section


class FinetuneOptions(Section):
    min_new_pairs: PositiveInt = 100
    replay: NonNegativeFloat = 0.5
    """Old pairs for each new one."""
    rank: PositiveInt = 16
    learning_rate: PositiveFloat = 1e-3
    epochs: PositiveInt = 2
    batch_size: PositiveInt = 16
