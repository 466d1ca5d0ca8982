"""Skip-gram in gensim with burn-re's settings, on a corpus in Lin et al.'s format. Prints the seconds that it took.

    pip install gensim
    gensim_baseline.py train.txt vectors.txt --seed 0 --threads 2
"""

from __future__ import annotations

import argparse
import json
import time
from pathlib import Path

from gensim.models import Word2Vec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    # A sentence counts once for its pair, however many labels it has.
    rows = dict.fromkeys((row[0], row[1], row[5]) for row in (line.split("\t") for line in args.corpus.open(encoding="utf-8")))
    sentences = [text.replace("###END###", "").lower().split() for _, _, text in rows]
    model = Word2Vec(vector_size=50, sg=1, window=5, negative=5, min_count=2, seed=args.seed, workers=args.threads)
    model.build_vocab(sentences)
    passes = min(max(10_000_000 // model.corpus_total_words, 5), 15)
    started = time.perf_counter()
    model.train(sentences, total_examples=len(sentences), epochs=passes)
    print(json.dumps({"seconds": time.perf_counter() - started, "passes": passes}))
    model.wv.save_word2vec_format(str(args.out))


if __name__ == "__main__":
    main()
