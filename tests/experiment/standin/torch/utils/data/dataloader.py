import multiprocessing  # noqa: F401 (as the real one does)


class DataLoader:
    """It only keeps its arguments."""

    def __init__(
        self,
        dataset,
        batch_size=1,
        num_workers=0,
        pin_memory=False,
        multiprocessing_context=None,
        *,
        persistent_workers=False,
    ):
        assert num_workers or not persistent_workers
        self.options = (num_workers, pin_memory, multiprocessing_context, persistent_workers)

    def _get_iterator(self):
        return iter(())
