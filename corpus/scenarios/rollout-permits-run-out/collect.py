"""Collects scored rollouts for the next policy update."""

import asyncio
import json
import logging

logging.basicConfig(level=logging.INFO, format="%(asctime)s | %(levelname)-7s | %(message)s")
logger = logging.getLogger(__name__)


async def call_judge(prompt_id):
    await asyncio.sleep(0.02)
    return "Score: high" if prompt_id % 23 == 22 else json.dumps({"reward": prompt_id % 5 / 4})


class RolloutPool:
    def __init__(self, concurrency):
        self.slots = asyncio.Semaphore(concurrency)

    async def score(self, prompt_id):
        await self.slots.acquire()
        try:
            reward = json.loads(await call_judge(prompt_id))["reward"]
        except ValueError:
            return 0.0
        self.slots.release()
        return reward


async def main():
    pool = RolloutPool(concurrency=4)
    for iteration in range(10):
        prompts = range(iteration * 16, iteration * 16 + 16)
        rewards = await asyncio.gather(*map(pool.score, prompts))
        logger.info("iter %d: reward/mean=%.3f", iteration, sum(rewards) / len(rewards))


asyncio.run(main())
