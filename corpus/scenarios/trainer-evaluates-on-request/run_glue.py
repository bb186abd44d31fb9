"""Fine-tunes a very small BERT. Creating the file EVAL_NOW asks for an evaluation."""

from pathlib import Path

import torch
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)


class OnDemand(TrainerCallback):
    def on_step_end(self, args, state, control, **kwargs):
        flag = Path(f"node{args.process_index}", "EVAL_NOW")
        if state.global_step % 10 == 0 and flag.exists():
            control.should_evaluate = True


def examples(count):
    return [
        {"input_ids": ids, "labels": int(ids[0] % 2)} for ids in torch.randint(1, 80, (count, 10))
    ]


def main():
    config = BertConfig(
        vocab_size=80,
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    trainer = Trainer(
        model=BertForSequenceClassification(config),
        args=TrainingArguments(
            "sst2",
            use_cpu=True,
            ddp_backend="gloo",
            max_steps=18,
            logging_steps=4,
            save_strategy="no",
            report_to="none",
        ),
        train_dataset=examples(400),
        eval_dataset=examples(48),
        callbacks=[OnDemand()],
    )
    trainer.train()


if __name__ == "__main__":
    main()
