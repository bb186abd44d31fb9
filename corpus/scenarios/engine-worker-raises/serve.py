"""The front end: hands requests to the engine's process and awaits their outputs."""

import asyncio
import multiprocessing


def engine_main(connection):
    from engine import EngineCore

    EngineCore(tensor_parallel_size=2).run_busy_loop(connection)


class AsyncClient:
    def __init__(self):
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.core = context.Process(target=engine_main, args=(theirs,), name="EngineCore")
        self.core.start()
        self.waiting = {}
        asyncio.get_running_loop().add_reader(self.connection, self.on_output)

    def on_output(self):
        request_id, tokens = self.connection.recv()
        self.waiting.pop(request_id).set_result(tokens)

    async def generate(self, request_id, prompt):
        self.waiting[request_id] = asyncio.get_running_loop().create_future()
        self.connection.send((request_id, prompt))
        return await self.waiting[request_id]

    def shutdown(self):
        asyncio.get_running_loop().remove_reader(self.connection)
        self.connection.send(None)
        self.core.join()


async def main():
    client = AsyncClient()
    for number, last in enumerate([3, 17, 40, 22, 61, 9, 64, 12]):
        print(f"INFO Added request cmpl-{number}.")
        tokens = await client.generate(number, [1, 5, last])
        print(f"INFO Finished request cmpl-{number}: {len(tokens)} tokens.")
    client.shutdown()


if __name__ == "__main__":
    asyncio.run(main())
