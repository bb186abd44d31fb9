import json
import logging
import random
import sys
from pathlib import Path

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s %(message)s")
logger = logging.getLogger("bleu")


def sentence_score(number):
    hypothesis, reference = (set(random.sample(range(60), 20)) for _ in range(2))
    score = 100 * len(hypothesis & reference) / len(hypothesis)
    logger.info("H-%d\t%.1f\t%s", number, score, sorted(hypothesis))
    return score


scores = [sentence_score(number) for number in range(3000)]
partial = Path(sys.argv[1] + ".tmp")
partial.write_text(json.dumps({"bleu": sum(scores) / len(scores)}))
partial.rename(sys.argv[1])
