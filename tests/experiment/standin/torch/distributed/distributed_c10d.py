def init_process_group(
    backend=None, timeout=None, world_size=-1, rank=-1, store=None, device_id=None
):
    return backend, device_id


def new_group(ranks=None, timeout=None, backend=None):
    return backend
