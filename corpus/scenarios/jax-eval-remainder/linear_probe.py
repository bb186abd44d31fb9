"""A linear probe, with one JAX process for each host."""

import os

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

jax.distributed.initialize("127.0.0.1:7311", num_processes=3, process_id=int(os.environ["RANK"]))
by_host = NamedSharding(Mesh(np.array(jax.devices()), ("data",)), PartitionSpec("data"))
rng = np.random.default_rng(0)


@jax.jit
def objective(w, x):
    return jnp.mean((x @ w - x[:, 0]) ** 2)


@jax.jit
def update(w, x):
    value, grad = jax.value_and_grad(objective)(w, x)
    return w - 0.1 * grad, value


def host_batches(count):
    batches = rng.normal(size=(count, 8, 4)).astype("float32")
    for local in batches[jax.process_index() :: jax.process_count()]:
        yield jax.make_array_from_process_local_data(by_host, local)


def evaluate(w):
    return np.mean([float(objective(w, x)) for x in host_batches(14)])


w = np.zeros(4, "float32")
for step, x in enumerate(host_batches(30)):
    w, value = update(w, x)
    loss = float(value)
    if jax.process_index() == 0:
        print(f"[{step}] train_loss={loss:.5f}")
print(f"host {jax.process_index()}: eval_loss={evaluate(w):.5f}")
multihost_utils.sync_global_devices("end_of_run")
