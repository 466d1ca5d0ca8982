#!/usr/bin/env python3
"""The speed of Python's `transformers` at the work of `burn-re train --encoder transformer`.

Sentences get the same markers and are batched by the same rules, then padded to the longest of their
batch. It trains one epoch with fused Adam, scores the test split, and prints one JSON object. The corpus is
in Lin et al.'s format.

    pip install torch transformers
    transformers_baseline.py CORPUS
"""

import argparse
import json
import random
import resource
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn

BATCH_BAGS, BAG_CAP, BATCH_TOKENS, SCORED_TOKENS, LABELS = 16, 8, 4096, 768, 53

Bag = list[list[int]]


def read_bags(path: Path, tokenizer: transformers.PreTrainedTokenizerBase) -> list[Bag]:
    """Each pair's distinct sentences, in word pieces."""
    pairs: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for line in path.read_text().splitlines():
        head_id, tail_id, head, tail, _, text = line.removesuffix("###END###").split("\t")[:6]
        marked = text.replace(head, f"@ {head} @", 1).replace(tail, f"# {tail} #", 1)
        pairs[head_id, tail_id][marked.replace("_", " ")] = None
    return [tokenizer(list(texts), truncation=True)["input_ids"] for texts in pairs.values()]


def batches(bags: list[Bag], share: Callable[[int], float]) -> Iterator[Bag]:
    """The sentences of runs of bags. `share` says how much of a batch a bag of so many tokens fills."""
    batch: Bag = []
    filled = 0.0
    for bag in bags:
        batch, filled = batch + bag, filled + share(sum(map(len, bag)))
        if filled >= 1:
            yield batch
            batch, filled = [], 0.0
    if batch:
        yield batch


class Model(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.encoder = transformers.AutoModel.from_pretrained(name)
        self.classifier = nn.Linear(self.encoder.config.hidden_size, LABELS)

    def forward(self, sentences: Bag) -> Tensor:
        padding = self.encoder.config.pad_token_id
        ids = nn.utils.rnn.pad_sequence([torch.tensor(pieces) for pieces in sentences], True, padding)
        return self.classifier(self.encoder(ids, attention_mask=ids != padding).last_hidden_state[:, 0])


def rate(work: Callable[[Bag], object], all_batches: list[Bag]) -> float:
    """Sentences a second, after one batch to warm up."""
    work(all_batches[0])
    started = time.perf_counter()
    for batch in all_batches:
        work(batch)
    return sum(map(len, all_batches)) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--pretrained", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    rng, started = random.Random(0), time.perf_counter()
    tokenizer, model = transformers.AutoTokenizer.from_pretrained(args.pretrained), Model(args.pretrained)
    train, test = (read_bags(args.corpus / f"{split}.txt", tokenizer) for split in ("train", "test"))
    report = {"load_s": time.perf_counter() - started}

    optimizer = torch.optim.Adam(model.parameters(), lr=1e-4, fused=True)

    def step(batch: Bag) -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch), torch.zeros(len(batch), dtype=torch.long)).backward()
        optimizer.step()

    model.train()
    sampled = [rng.sample(bag, min(len(bag), BAG_CAP)) for bag in rng.sample(train, len(train))]
    steps = batches(sampled, lambda tokens: max(1 / BATCH_BAGS, tokens / BATCH_TOKENS))
    report["train_sentences_per_s"] = rate(step, list(steps))

    model.eval()
    alone = [[sentence] for bag in test for sentence in bag]
    # Sorting by length leaves almost no padding, and is the best that `transformers` can do.
    for key, bags in [("score", alone), ("sorted_score", sorted(alone, key=lambda bag: len(bag[0])))]:
        with torch.inference_mode():
            report[f"{key}_sentences_per_s"] = rate(model, list(batches(bags, lambda tokens: tokens / SCORED_TOKENS)))
    report["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps(report))


if __name__ == "__main__":
    main()
