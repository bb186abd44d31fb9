"""A program that shares the job's process group, and tells which signals that group was sent.

It starts with every signal blocked. For each byte of input it prints those that have come.
"""

import os
import signal

if __name__ == "__main__":
    while os.read(0, 1):
        numbers = []
        while pending := signal.sigtimedwait(signal.valid_signals(), 0):
            numbers.append(str(pending.si_signo))
        os.write(1, f"{' '.join(numbers)}\n".encode())
