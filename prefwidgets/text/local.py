"""A Hugging Face model that runs on this machine."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from prefwidgets.extras import needing

DEFAULT_MODEL = "google/flan-t5-large"
PROMPT = "{text}\n\nAnswer yes or no. {question}"
WINDOW, OVERLAP = 400, 50
"""In tokens. FLAN-T5 reads up to 512, and the question needs some of them."""


class LocalModel:
    """An instruction-tuned encoder-decoder model on this machine. No text is sent anywhere.

    It is downloaded and loaded only when an answer is not in the cache.

    Args:
        name: Its name on Hugging Face's Hub, or its folder.
    """

    def __init__(self, name: str | Path = DEFAULT_MODEL) -> None:
        self.name = str(name)

    def __repr__(self) -> str:
        return f"LocalModel({self.name!r})"

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        with needing("text", "A local model"):
            from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
        return (
            AutoTokenizer.from_pretrained(self.name),
            AutoModelForSeq2SeqLM.from_pretrained(self.name, dtype="float32"),
        )

    def answer(self, text: str, questions: Sequence[str]) -> list[float]:
        """Answer yes/no questions about one text. A long one is read in windows.

        Args:
            text: What to read.
            questions: Each in plain words.

        Returns:
            The probability of yes for each question, which is the highest in any window.
        """
        tokenizer, _ = self._loaded
        encoded = tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        parts = windows(text, [start for start, _ in encoded["offset_mapping"]])
        by_window = [self._yes(part, questions) for part in parts]
        return [max(answers) for answers in zip(*by_window, strict=True)]

    def _yes(self, text: str, questions: Sequence[str]) -> list[float]:
        """P(yes) / (P(yes) + P(no)) for the first word of the reply, so nothing is parsed."""
        import torch

        tokenizer, model = self._loaded
        prompts = [PROMPT.format(text=text, question=question) for question in questions]
        words = [tokenizer.encode(word, add_special_tokens=False)[0] for word in ("yes", "no")]
        start = torch.full((len(prompts), 1), model.config.decoder_start_token_id)
        with torch.inference_mode():
            inputs = tokenizer(prompts, padding=True, return_tensors="pt")
            logits = model(**inputs, decoder_input_ids=start).logits
        return logits[:, 0, words].softmax(-1)[:, 0].tolist()


def windows(text: str, starts: Sequence[int]) -> list[str]:
    """Overlapping parts of a text whose tokens start at these positions. Nothing is left out."""
    edges = [0, *starts[1:], len(text)]
    tokens = len(edges) - 1
    firsts = range(0, max(tokens - OVERLAP, 1), WINDOW - OVERLAP)
    return [text[edges[first] : edges[min(first + WINDOW, tokens)]] for first in firsts]
