"""Trains a word-level GRU, and prints a sample after each epoch."""

import torch
from torch import nn

PAD, BOS, EOS, UNK = range(4)
SPECIAL = [PAD, BOS, EOS, UNK]


class StoryModel(nn.Module):
    def __init__(self, vocabulary=40, width=64):
        super().__init__()
        self.embed = nn.Embedding(vocabulary, width)
        self.rnn = nn.GRU(width, width, batch_first=True)
        self.head = nn.Linear(width, vocabulary)

    def forward(self, ids, state=None):
        hidden, state = self.rnn(self.embed(ids), state)
        return self.head(hidden), state


@torch.inference_mode()
def continue_text(model, temperature=0.9):
    ids, state = [BOS], None
    while ids[-1] != EOS:
        logits, state = model(torch.tensor([ids[-1:]]), state)
        logits = logits[0, -1] / temperature
        logits[SPECIAL] = -torch.inf
        ids.append(torch.multinomial(logits.softmax(-1), 1).item())
    return ids


def main():
    torch.set_num_threads(1)
    model = StoryModel()
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for epoch in range(2):
        for number, ids in enumerate(torch.randint(4, 40, (20, 8, 12)), 1):
            ids[:, 0], ids[:, -1] = BOS, EOS
            loss = nn.functional.cross_entropy(model(ids[:, :-1])[0].transpose(1, 2), ids[:, 1:])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if number % 5 == 0:
                print(f"epoch {epoch} batch {number}/20 ppl {loss.exp().item():.1f}")
        print(continue_text(model))


if __name__ == "__main__":
    main()
