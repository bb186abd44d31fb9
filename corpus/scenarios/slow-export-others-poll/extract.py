import math
import os
import random
import sys
from array import array


def embed(clip):
    return array("f", (sum(math.sin(k * sample) for sample in clip) for k in range(128)))


with open(sys.argv[1] + ".part", "wb") as output:
    for _clip_number in range(20_000):
        embed([random.random() for _ in range(800)]).tofile(output)
os.rename(output.name, sys.argv[1])
