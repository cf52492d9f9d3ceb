"""What in-domain pairs teach: a language model for each side, and a lexicon each way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from tunegate.plugins.ranking.language_model import LanguageModel
from tunegate.plugins.ranking.lexicon import Lexicon
from tunegate.plugins.ranking.text import Text


@dataclass(frozen=True)
class Domain:
    source: LanguageModel
    target: LanguageModel
    forward: Lexicon
    backward: Lexicon

    @classmethod
    def fit(cls, pairs: Sequence[tuple[Text, Text]]) -> "Domain":
        return cls(
            LanguageModel.fit(source.hashes for source, _ in pairs),
            LanguageModel.fit(target.hashes for _, target in pairs),
            Lexicon.fit([(source.stems, target.stems) for source, target in pairs]),
            Lexicon.fit([(target.stems, source.stems) for source, target in pairs]),
        )

    def describe(self, source: Text, outputs: Sequence[Text]) -> list[dict[str, float]]:
        common = {f"source {name}": value for name, value in self.source.describe(source.hashes).items()}
        common["source ambiguity"] = self.forward.ambiguity(source.stems)
        return [
            common
            | self.target.describe(output.hashes)
            | {
                "output explained": self.forward.support(source.stems, output.stems),
                "source covered": self.backward.support(output.stems, source.stems),
            }
            for output in outputs
        ]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "source_grams": self.source.grams,
            "source_contexts": self.source.contexts,
            "target_grams": self.target.grams,
            "target_contexts": self.target.contexts,
            "forward_keys": self.forward.keys,
            "forward_chances": self.forward.chances,
            "backward_keys": self.backward.keys,
            "backward_chances": self.backward.chances,
        }

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]]) -> "Domain":
        return cls(
            LanguageModel(arrays["source_grams"], arrays["source_contexts"]),
            LanguageModel(arrays["target_grams"], arrays["target_contexts"]),
            Lexicon(arrays["forward_keys"], arrays["forward_chances"]),
            Lexicon(arrays["backward_keys"], arrays["backward_chances"]),
        )
