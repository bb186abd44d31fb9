"""Trains on clips, of which the later ones come from a server."""

import socket

import torch


class Clips(torch.utils.data.Dataset):
    def __len__(self):
        return 40

    def __getitem__(self, index):
        if index >= 24:
            socket.create_connection(("127.0.0.1", 8080)).recv(4)
        return torch.rand(8)


if __name__ == "__main__":
    for step, clips in enumerate(torch.utils.data.DataLoader(Clips(), 4, num_workers=1)):
        print(f"step {step} loss {clips.mean():.3f}")
