"""In a real Lightning trainer, and on two ranks."""

import json
import os
import subprocess
import sys

import lightning
import pytest
import torch
import two_ranks
from lightning.pytorch.callbacks import ModelCheckpoint

import fastroc
from fastroc.torch import AUROC, Figures


def test_every_rank_gets_the_bits_of_one_process(tmp_path):
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    commands = ([sys.executable, two_ranks.__file__, rank, tmp_path / "meeting"] for rank in "01")
    ranks = [subprocess.Popen(each, env=environment, stdout=subprocess.PIPE) for each in commands]
    try:
        printed = [json.loads(each.communicate(timeout=120)[0].splitlines()[-1]) for each in ranks]
    finally:
        for each in ranks:
            each.kill()
    everything = list(range(two_ranks.ROWS))
    for values, rows, error in printed:
        assert (values, rows) == two_ranks.results(everything, everything, everything)
        assert "NaN" in error


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)
        self.training_auc, self.auc, self.figures = (
            AUROC("binary"),
            AUROC("binary"),
            Figures(["ks"]),
        )

    def training_step(self, batch, _):
        logits = self.layer(batch[0])[:, 0]
        self.training_auc(logits, batch[1])
        self.log("training_auc", self.training_auc, on_step=True, on_epoch=True)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, batch[1].float())

    def validation_step(self, batch, _):
        self.auc.update(self.layer(batch[0]), batch[1])
        self.figures.update(self.layer(batch[0]), batch[1])
        self.log("auc", self.auc)

    def on_validation_epoch_end(self):
        self.log_dict(self.figures.compute())
        self.figures.reset()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.05)


@pytest.mark.filterwarnings("ignore")
def test_a_trainer_keeps_the_best_checkpoint(tmp_path):
    torch.manual_seed(0)
    features = torch.randn(200, 4)
    labels = features[:, 0] + torch.randn(200) > 1
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(features, labels), 4)
    best = ModelCheckpoint(tmp_path, monitor="auc", mode="max")
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    trainer = lightning.Trainer(accelerator="cpu", max_epochs=3, callbacks=[best], **quiet)
    trainer.fit(Model(), loader, loader)
    assert trainer.callback_metrics["training_auc_epoch"] > 0.6

    model = Model.load_from_checkpoint(best.best_model_path)
    roc = fastroc.roc(labels, model.layer(features))
    assert best.best_model_score.item() == pytest.approx(roc.auc(), 1e-6)
    (logged,) = trainer.validate(model, loader, verbose=False)
    assert logged == pytest.approx({"auc": roc.auc(), "ks": roc.ks()}, 1e-6)
