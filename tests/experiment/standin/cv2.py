"""A stand-in for OpenCV, which only keeps its number of threads."""

import sys

threads, after_torch = 8, "torch" in sys.modules


def setNumThreads(count):
    global threads
    threads = count
