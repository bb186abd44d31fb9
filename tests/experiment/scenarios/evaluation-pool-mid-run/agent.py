"""Trains an agent, with a checkpoint and an evaluation every 40 updates."""

import threading
import time
from concurrent.futures import ProcessPoolExecutor

weights_lock = threading.Lock()


def save():
    with weights_lock:
        time.sleep(0.5)


def play(seed):
    with weights_lock:
        return seed % 3


def main():
    for update in range(1, 100_000):
        time.sleep(0.03)
        print(f"step {update} loss {1 / update:.4f}")
        if update % 40 == 0:
            threading.Thread(target=save).start()
            with ProcessPoolExecutor(2) as pool:
                print("return", sum(pool.map(play, range(4))))


if __name__ == "__main__":
    main()
