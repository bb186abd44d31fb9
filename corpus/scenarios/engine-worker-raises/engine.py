"""The scheduler, which drives one worker for each tensor-parallel rank."""

import multiprocessing
import os


def worker_main(*arguments):
    from worker import Worker

    Worker(*arguments).busy_loop()


class EngineCore:
    def __init__(self, tensor_parallel_size):
        context = multiprocessing.get_context("spawn")
        self.channels = []
        for rank in range(tensor_parallel_size):
            os.environ["RANK"] = str(rank)
            ours, theirs = context.Pipe()
            arguments = (rank, tensor_parallel_size, theirs)
            context.Process(target=worker_main, args=arguments, daemon=True).start()
            self.channels.append(ours)

    def collective_rpc(self, method, *arguments):
        for channel in self.channels:
            channel.send((method, arguments))
        return self.channels[0].recv()

    def run_busy_loop(self, client):
        for request_id, tokens in iter(client.recv, None):
            for _ in range(8):
                tokens.append(self.collective_rpc("execute_model", tokens))
            client.send((request_id, tokens))
