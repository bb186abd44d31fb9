import torch
import torch.nn.functional as F
from torch import nn


class VisionLanguageModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(50, 20)
        self.tower = nn.Sequential(nn.Linear(20, 20), nn.Tanh())
        self.decoder = nn.Sequential(nn.Linear(20, 20), nn.SiLU())
        self.lm_head = nn.Linear(20, 50)

    def forward(self, input_ids, pixel_values=None):
        hidden = self.embed(input_ids[:, :-1])
        if pixel_values is not None:
            hidden = torch.cat([self.tower(pixel_values), hidden], dim=1)
        logits = self.lm_head(self.decoder(hidden))[:, -11:]
        return F.cross_entropy(logits.transpose(1, 2), input_ids[:, 1:])
