"""A classifier under Lightning."""

import lightning as L
import torch
from lightning.pytorch.callbacks import TQDMProgressBar
from torch.utils.data import DataLoader, TensorDataset


class Classifier(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = torch.nn.Linear(12, 3)

    def training_step(self, batch, _):
        features, labels = batch
        return torch.nn.functional.cross_entropy(self.net(features), labels)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.05)


class Budget(L.Callback):
    def __init__(self, samples):
        self.left = samples

    def on_train_batch_end(self, trainer, module, outputs, batch, batch_idx):
        if trainer.is_global_zero:
            self.left -= len(batch[0]) * trainer.world_size
        trainer.should_stop = self.left <= 0


if __name__ == "__main__":
    L.seed_everything(3)
    data = TensorDataset(torch.randn(480, 12), torch.randint(3, (480,)))
    trainer = L.Trainer(
        accelerator="cpu",
        devices=2,
        strategy="ddp",
        max_epochs=4,
        logger=False,
        callbacks=[Budget(samples=700), TQDMProgressBar()],
    )
    trainer.fit(Classifier(), DataLoader(data, batch_size=8))
