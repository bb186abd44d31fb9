"""What the readers use of `zstandard`, whose C extension cannot run in a browser."""

from compression import zstd

ZstdError = zstd.ZstdError


class ZstdDecompressor:
    def __init__(self, max_window_size):
        self._options = {
            zstd.DecompressionParameter.window_log_max: max_window_size.bit_length() - 1
        }

    def decompressobj(self):
        return zstd.ZstdDecompressor(options=self._options)
